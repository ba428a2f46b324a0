unset ZDOTDIR
eval "$__okami_own"
unset __okami_own
[[ -f ${ZDOTDIR-$HOME}/.zshrc ]] && source ${ZDOTDIR-$HOME}/.zshrc
[[ -z ${HISTFILE-} ]] || HISTFILE=$OKAMI_CACHE/zsh_history
