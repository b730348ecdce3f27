#!/bin/sh
# Installed as /usr/local/bin/pbem. Under sudo it runs pbem as the service does: as the user pbem,
# with the site's configuration. So root leaves no file behind that the server cannot open.
set -eu

if [ "$(id -u)" = 0 ]; then
    exec setpriv --reuid=pbem --regid=pbem --init-groups env HOME=/var/lib/pbem "$0" "$@"
fi
if [ "$(id -un)" = pbem ]; then
    export PBEM_CONFIG="${PBEM_CONFIG:-/etc/pbem/pbem.toml}"
    if [ "${1:-}" = init ]; then
        shift
        set -- init --data-dir /var/lib/pbem/data "$@"
    fi
elif [ -z "${PBEM_CONFIG:-}${PBEM_DATA_DIR:-}" ] && [ ! -e pbem.toml ]; then
    # With sudo forgotten, these would quietly look at a site that does not exist.
    case "$*" in
    *--config* | *--help*) ;;
    admin* | backup* | doctor* | init* | login* | models* | restore* | status*)
        echo "pbem: for this machine's site, run: sudo pbem $*" >&2
        exit 1
        ;;
    esac
fi
exec /opt/pbem/venv/bin/pbem "$@"
