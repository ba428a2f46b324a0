# ZDOTDIR points here only so that a confined zsh reads these files. The user's own get theirs back.
__okami_confined=$ZDOTDIR
unset ZDOTDIR
[[ -z $OKAMI_OWN_ZDOTDIR ]] || export ZDOTDIR=$OKAMI_OWN_ZDOTDIR
# The system's file has run with ours, and may set one only where there is none.
for __okami_f in /etc/zshenv /etc/zsh/zshenv; do
  [[ -r $__okami_f && $(<$__okami_f) == *ZDOTDIR* ]] && source $__okami_f
done
# compinit would save its cache in the home.
compdump() { : }
[[ -f ${ZDOTDIR-$HOME}/.zshenv ]] && source ${ZDOTDIR-$HOME}/.zshenv
if [[ -o interactive && ! -o login ]]; then
  __okami_own=$(typeset -p ZDOTDIR 2>/dev/null)
  ZDOTDIR=$__okami_confined
fi
unset __okami_confined __okami_f
