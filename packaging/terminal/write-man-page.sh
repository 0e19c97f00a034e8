#!/usr/bin/env bash
# Writes a man page: the template, with the line @HELP@ replaced by the --help of the program and its commands.
# Usage: write-man-page.sh PROGRAM TEMPLATE OUTPUT.gz
set -euo pipefail

unset XDG_RUNTIME_DIR # --help would show the builder's own as a default.
program=$1 template=$2 output=$3
to_roff=(awk -f "$(dirname "$0")/help_to_roff.awk")
commands=$("$program" --help | sed -n '/^Subcommands:/,/^$/ s/^  \([a-z][a-z-]*\).*/\1/p')

{
    echo ".TH $(basename "${program^^}") 1 \"\" \"$("$program" --version)\" \"Tideline Manual\""
    sed '/^@HELP@$/,$d' "$template"
    echo ".SH OPTIONS"
    "$program" --help | "${to_roff[@]}"
    [[ -z $commands ]] || echo ".SH COMMANDS"
    for command in $commands; do
        "$program" "$command" --help | "${to_roff[@]}" -v command="$command"
    done
    sed '1,/^@HELP@$/d' "$template"
} | gzip -9n >"$output"
