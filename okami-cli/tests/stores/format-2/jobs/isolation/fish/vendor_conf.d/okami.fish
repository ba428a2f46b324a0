# A confined fish has been given folders that it can write. The user's own files load from theirs.
for __okami_f in XDG_CONFIG_HOME XDG_DATA_HOME XDG_DATA_DIRS
    set -l own OKAMI_OWN_$__okami_f
    if set -q $own
        set -gx $__okami_f $$own
    else
        set -e $__okami_f
    end
end
set -l __okami_own ~/.config/fish
set -q XDG_CONFIG_HOME; and set __okami_own $XDG_CONFIG_HOME/fish
# With this folder there, it does not set out to read every manual page.
command mkdir -p $OKAMI_CACHE/fish/generated_completions $__fish_cache_dir/generated_completions 2>/dev/null
if test -f $__okami_own/fish_variables
    command cp $__okami_own/fish_variables $OKAMI_CACHE/fish/variables.$fish_pid
    and command mv $OKAMI_CACHE/fish/variables.$fish_pid $OKAMI_CACHE/fish/fish_variables
end
set -p fish_function_path $__okami_own/functions
set -p fish_complete_path $__okami_own/completions
for __okami_f in $__okami_own/conf.d/*.fish $__okami_own/config.fish
    test -f $__okami_f; and source $__okami_f
end
set -e __okami_f
