#!/usr/bin/env bash
# Installs whichever packages of the named groups in dependencies.txt are missing. Never prompts.
# Usage: packaging/install-dependencies.sh [GROUP...]    (default: build run)
set -euo pipefail

list="$(dirname "$0")/dependencies.txt"
(($# > 0)) || set -- build run

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. $list names what is needed." >&2
    exit 0
fi

release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# A package may come as part of another, with which it would conflict, as npm does in Node.js's own.
present=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}, ${Provides}\n' |
    sed -n 's/^installed //p' | tr , '\n' | awk '{ print $1 }')
missing=()
for group in "$@"; do
    packages=$(awk -v heading="[$group]" -v release="$release" '
        /^\[/ { inside = ($0 == heading); next }
        inside && /^[a-z]/ && !($2 == "except" && $3 == release) { print $1 }' "$list")
    if [[ -z $packages ]]; then
        echo "$list has no group named \"$group\"." >&2
        exit 2
    fi
    for package in $packages; do
        grep --quiet --line-regexp --fixed-strings "$package" <<<"$present" || missing+=("$package")
    done
done
((${#missing[@]} > 0)) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
    if ! sudo --non-interactive true 2>/dev/null; then
        echo "Packages are missing. Run \"sudo -v\" and try again, or run this as root:" >&2
        echo "  apt-get install --no-install-recommends ${missing[*]}" >&2
        exit 1
    fi
    apt=(sudo --non-interactive "${apt[@]}")
fi

echo "Installing ${missing[*]}" >&2
"${apt[@]}" update </dev/null >&2
"${apt[@]}" install --no-install-recommends "${missing[@]}" </dev/null >&2
