#!/usr/bin/env bash
# Keeps a temporary folder until standard input closes.
set -euo pipefail

folder=$(mktemp -d -t tideline-lesson.XXXXXX)
trap 'rm -rf "$folder"' EXIT
echo "ready $folder"
cat >/dev/null
