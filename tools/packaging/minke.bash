# shellcheck shell=bash
# Bash completion for minke and minke-server. Commands, options and settings come from the programs themselves.

_minke() {
    local program=${COMP_WORDS[0]/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local choices command=()

    # Bash splits --format=json into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    [[ $program == *minke-server ]] || command=("${COMP_WORDS[1]}")

    if ((${#command[@]})) && [[ $COMP_CWORD == 1 || $previous == help ]]; then
        choices="$("$program" --help | sed -n 's/^  \([a-z]*\)  .*/\1/p') --help --version"
    elif [[ $word == -* ]]; then
        choices=$("$program" "${command[@]}" --help 2>/dev/null | sed -En 's/^ +(-., )?(--[a-z-]+).*/\2/p')
    else
        case $previous in
        -f | --format) choices="text json dot html" ;;
        --dialect) choices=$("$program" settings | sed -n 's/^dialect = .*(\(.*\))/\1/p' | tr -d ,) ;;
        --plan | --compare) [[ $word == r* ]] && choices=recorded ;;
        --set)
            choices=$("$program" settings | sed -n 's/^\([a-z_]*\) = .*/\1=/p')
            compopt -o nospace 2>/dev/null
            ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _minke minke minke-server
