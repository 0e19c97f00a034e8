#!/usr/bin/env bash
# Installs what is missing, and builds build/tideline_VERSION_ARCHITECTURE.deb.
set -euo pipefail

cd "$(dirname "$0")/.."
packaging/install-dependencies.sh package
packaging/run.sh --build-only
cpack --config build/CPackConfig.cmake -B build
