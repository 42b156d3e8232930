# Bash completion for gmonprof. Options are read from --help.

_gmonprof_choices() {
    case $2 in
    --by) echo function module thread process line top-down bottom-up timing time wait ;;
    --state) echo running waiting ;;
    --order) echo time stack ;;
    --sort) echo self total ;;
    --format | -f)
        if [[ $1 == export ]]; then
            echo folded gmon pprof callgrind speedscope gprof csv autofdo profgen bolt chrome
        else
            echo text json markdown
        fi
        ;;
    --clock) echo auto itimer thread perf wall ;;
    esac
}

_gmonprof() {
    local program=${1/#\~/$HOME} word=$2 option=$3 command=${COMP_WORDS[1]} words

    # The shell splits --by=line at the equals sign.
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        words="record report view callers annotate spikes diff compare html top pause resume merge export"
        words+=" --help --version"
    elif [[ $command == record && $option == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    elif [[ $word == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null |
            sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
    else
        words=$(_gmonprof_choices "$command" "$option")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _gmonprof gmonprof
