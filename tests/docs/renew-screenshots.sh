#!/usr/bin/env bash
# Takes the manual's pictures again.
set -euo pipefail

cd "$(dirname "$0")/../.."
packaging/install-dependencies.sh build run test
cmake --preset release -DTIDELINE_TESTS=ON
cmake --build --preset release --parallel "$(nproc)" --target tideline-screenshots
QT_QPA_PLATFORM=offscreen build/bin/tideline-screenshots docs
