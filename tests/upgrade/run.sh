#!/usr/bin/env bash
# Has the present program take over a workspace from that of an earlier commit, which is built into build-previous/.
# TIDELINE_PREVIOUS_CLI and TIDELINE_CLI name programs that are already built, and TIDELINE_SERVICES the services.
# Usage: tests/upgrade/run.sh [COMMIT [ARGUMENTS FOR unittest...]]
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)

if [[ -z ${TIDELINE_PREVIOUS_CLI:-} || -z ${TIDELINE_CLI:-} ]]; then
    "$root/packaging/install-dependencies.sh" build run test
fi
if [[ -z ${TIDELINE_PREVIOUS_CLI:-} ]]; then
    commit=$(git -C "$root" rev-parse --verify "${1:-ce4d850}^{commit}")
    previous=$root/build-previous/$commit
    if [[ ! -d $previous/source ]]; then
        mkdir -p "$previous/unpacking"
        git -C "$root" archive "$commit" | tar -x -C "$previous/unpacking"
        mv "$previous/unpacking" "$previous/source"
    fi
    (cd "$previous/source" && cmake --preset release -B "$previous/build" -DTIDELINE_DESKTOP=OFF -DTIDELINE_TESTS=OFF)
    cmake --build "$previous/build" --target tideline-cli --parallel "$(nproc)"
    TIDELINE_PREVIOUS_CLI=$previous/build/bin/tideline-cli
fi
if [[ -z ${TIDELINE_CLI:-} ]]; then
    (cd "$root" && cmake --preset release && cmake --build --preset release --target tideline-cli --parallel "$(nproc)")
    TIDELINE_CLI=$root/build/bin/tideline-cli
fi
if [[ -z ${TIDELINE_SERVICES:-} ]]; then
    TIDELINE_SERVICES=$root/build/services
    "$root/tests/connectors/install-services.sh" "$TIDELINE_SERVICES"
fi

export TIDELINE_PREVIOUS_CLI TIDELINE_CLI TIDELINE_SERVICES
export PYTHONPATH=$root/tests/upgrade:$root/tests/support
export CI=1  # A service that is missing is then a failure, not a skip.
exec /usr/bin/python3 -B -m unittest --verbose "${@:2}" upgrade_test
