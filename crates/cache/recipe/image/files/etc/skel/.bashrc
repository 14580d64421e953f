# shellcheck shell=bash
[[ $- == *i* ]] || return

PS1='\[\e[1;34m\]\w\[\e[0m\] \$ '
HISTCONTROL=ignoreboth
shopt -s histappend globstar

alias ls='ls --color=auto' ll='ls -lAh' grep='grep --color=auto'

# shellcheck source=/dev/null
source /usr/share/bash-completion/bash_completion
