# Completion for tideline and tideline-cli, from what their --help lists.
# shellcheck shell=bash

# The values that a line of help allows: "{a,b}", or "one of a, b".
_tideline_choices() {
    sed -n 's/.*{\(.*\)}.*/\1/p; s/.*one of:\? //p' | tr , ' '
}

_tideline() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 help commands option words
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -n '/^Subcommands:/,/^$/ s/^  \([a-z][a-z-]*\).*/\1/p' <<<"$help")
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]:--}" <<<"$commands"; then
        help=$("$program" "${COMP_WORDS[1]}" --help)
        commands=
    fi

    if [[ $previous =~ ^-[a-z-]+$ ]] && option=$(grep -E -- "^ +(-.,)?$previous(,[a-z-]+)? [A-Z]" <<<"$help"); then
        words=$(_tideline_choices <<<"$option")
    elif [[ $word == -* ]]; then
        words=$(sed -n 's/^ \+\(-.,\)\?\(--[a-z-]\+\).*/\2/p' <<<"$help")
    else
        words=${commands:-$(sed -n '/^Positionals:/,/^$/p' <<<"$help" | _tideline_choices)}
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

# Where nothing matches, file names do.
complete -o default -F _tideline tideline tideline-cli
