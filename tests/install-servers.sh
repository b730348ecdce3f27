#!/usr/bin/env bash
# Installs the Debian packages that `make test-real` needs, and axe-core. The tests start their own
# servers.
set -euo pipefail

# Roundcube depends on some way to serve PHP. Without php-cgi, that would be Apache's module.
packages=(
    caddy chromium debootstrap docker-compose dovecot-imapd dovecot-lmtpd dovecot-submissiond
    fonts-liberation iproute2 php-cgi php-cli postfix postgresql procps python3-venv
    roundcube-core roundcube-sqlite3 shellcheck systemd systemd-container
)
command -v npm >/dev/null || packages+=(npm)
missing=()
for package in "${packages[@]}"; do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q ' installed' ||
        missing+=("$package")
done

install_missing() {
    if ((EUID != 0)); then
        echo "The real tests need root, and these packages: ${missing[*]}" >&2
        exit 1
    fi
    debconf-set-selections <<ANSWERS
postfix postfix/main_mailer_type select No configuration
roundcube-core roundcube/dbconfig-install boolean false
ANSWERS
    # Debian starts each server as it is installed, unless this file says no.
    policy=/usr/sbin/policy-rc.d
    if [[ ! -e $policy ]]; then
        trap 'rm -f "$policy"' EXIT
        printf '#!/bin/sh\nexit 101\n' >"$policy"
        chmod +x "$policy"
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}
((${#missing[@]} == 0)) || install_missing

cache=$(dirname "$0")/../.cache
[[ -f $cache/node_modules/axe-core/axe.min.js ]] ||
    npm install --silent --no-save --ignore-scripts --prefix "$cache" axe-core@4.14.1
