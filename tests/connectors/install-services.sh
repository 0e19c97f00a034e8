#!/usr/bin/env bash
# Installs the programs that Debian does not package into FOLDER: MinIO for S3, kinesalite for Kinesis, Flink, and
# the newest psql.
# One whose installer is missing is left out, and then its tests say that they were skipped.
# Usage: tests/connectors/install-services.sh FOLDER
set -euo pipefail

folder=$1
mkdir -p "$folder"

if [[ ! -x $folder/minio/bin/minio ]] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$folder/minio" --override-channels --channel conda-forge minio-server
fi
if [[ ! -d $folder/flink/pyflink/lib ]] && command -v micromamba >/dev/null; then
    # Only its jars are wanted, and not the Python that it would bring.
    micromamba create --quiet --yes --no-deps --prefix "$folder/flink" --override-channels --channel conda-forge \
        apache-flink-libraries=2.1.0
fi
if [[ ! -x $folder/postgres/bin/psql ]] && command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$folder/postgres" --override-channels --channel conda-forge postgresql=18
fi
if [[ ! -d $folder/node_modules/kinesalite ]] && command -v npm >/dev/null; then
    npm install --loglevel=error --ignore-scripts --no-audit --no-fund --omit=optional --prefix "$folder" \
        kinesalite@3.3.3
fi
