#!/usr/bin/env bash
# Runs a PostgreSQL server in a temporary folder until standard input closes. It prints how to connect, or
# else why it could not start. Each argument is a setting, such as fsync=on.
set -euo pipefail

# Debian keeps the server's programs off the path.
for folder in /usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done
PATH=${TIDELINE_POSTGRES_BIN:+$TIDELINE_POSTGRES_BIN:}$PATH
if ! command -v initdb >/dev/null; then
    echo "PostgreSQL's server is not installed. On Debian, it is the package postgresql."
    exit 1
fi

folder=$(mktemp -d /tmp/tideline-postgres.XXXXXX)
cd "$folder"
as_owner=(env)
if ((EUID == 0)); then # The server refuses to run as root.
    chown postgres .
    as_owner=(setpriv --reuid=postgres --regid=postgres --clear-groups)
fi
trap '"${as_owner[@]}" pg_ctl -D data stop -m immediate >/dev/null 2>&1 || true; rm -rf "$folder"' EXIT

settings="-h '' -p 5432 -k $folder"
for setting in wal_level=logical fsync=off timezone=UTC lc_messages=C "$@"; do settings+=" -c $setting"; done
if ! { "${as_owner[@]}" initdb -D data -U scratch -A trust -E UTF8 --locale=C.UTF-8 --no-sync &&
    "${as_owner[@]}" pg_ctl -D data start -w -o "$settings"; } </dev/null >log 2>&1; then
    echo "The scratch PostgreSQL did not start: $(tail -n 5 log)"
    exit 1
fi
echo "ready host=$folder port=5432 user=scratch dbname=postgres"
cat >/dev/null
