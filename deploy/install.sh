#!/usr/bin/env bash
# Installs pbem on Debian 12 or Ubuntu 24.04 and later, from the checkout that holds this script.
# Run it again to upgrade. It never changes the configuration, the games or the backups.
# Further packages, such as other games, may be listed in /opt/pbem/requirements.txt.
set -euo pipefail
umask 022

checkout=$(cd "$(dirname "$(readlink -f "$0")")/.." && pwd)
prefix=/opt/pbem

die() { echo "install.sh: $*" >&2; exit 1; }

check_machine() {
    ((EUID == 0)) || die "run it with sudo"
    command -v apt-get >/dev/null || die "it is for Debian and Ubuntu. See docs/operating.md."
    [[ $checkout != "$prefix" ]] || die "it installs into $prefix, so keep the checkout elsewhere"
    (($# == 0)) || die "it takes no arguments"
}

install_python() {
    if [[ $(dpkg-query -W -f '${db:Status-Status} ' python3-venv ca-certificates 2>&1) != \
        "installed installed " ]]; then
        apt-get update -q
        DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends \
            python3-venv ca-certificates
    fi
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        die "pbem needs Python 3.11 or later, and this is $(/usr/bin/python3 -V)"
}

make_user() {
    getent passwd pbem >/dev/null ||
        useradd --system --user-group --home-dir /var/lib/pbem --shell /usr/sbin/nologin pbem
    install -d -o pbem -g pbem -m 700 /etc/pbem /var/lib/pbem /var/backups/pbem
}

# Each run builds a new environment beside the old, so a failed upgrade leaves the server as it was.
build() {
    install -d "$prefix"
    local more=()
    if [[ -f $prefix/requirements.txt ]]; then more=(--requirement "$prefix/requirements.txt"); fi
    venv=$(mktemp -d "$prefix/venv-XXXXXX")
    trap 'rm -rf "$venv"' EXIT
    chmod 755 "$venv"
    /usr/bin/python3 -m venv "$venv"
    echo "Installing pbem and its libraries. This takes a minute or two."
    "$venv/bin/pip" install --quiet --use-pep517 --disable-pip-version-check \
        --constraint "$checkout/constraints.txt" "${checkout}[postgres]" "${more[@]}"
    "$venv/bin/pbem" serve --help >/dev/null
    trap - EXIT
}

switch_over() {
    ln -sfn "$venv" "$prefix/venv"
    rm -rf "$prefix/docs"
    cp -r --no-preserve=all "$checkout/docs" "$prefix/docs"
    install -D -m 755 "$checkout/deploy/pbem.sh" /usr/local/bin/pbem
    install -D -m 644 -t /etc/systemd/system "$checkout"/deploy/*.{service,timer}
    if [[ -d /run/systemd/system ]]; then
        systemctl daemon-reload
        systemctl enable --now --quiet pbem-backup.timer
        systemctl try-restart pbem || die "pbem did not start again. See: journalctl -u pbem"
    else
        echo "systemd is not running, so start pbem serve and pbem backup in another way."
    fi
    find "$prefix" -maxdepth 1 -name 'venv-*' ! -path "$venv" -exec rm -rf {} +
}

check_machine "$@"
install_python
make_user
build
switch_over
if [[ -f /etc/pbem/pbem.toml ]]; then
    echo "pbem is up to date."
else
    echo "pbem is installed. Next: sudo pbem init"
fi
