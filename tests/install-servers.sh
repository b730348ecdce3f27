#!/usr/bin/env bash
# Installs the Debian packages that `make test-real` needs. The tests start their own servers.
set -euo pipefail

packages=(
    chromium debootstrap docker-compose dovecot-imapd dovecot-lmtpd dovecot-submissiond
    fonts-liberation iproute2 postfix postgresql procps python3-venv shellcheck systemd
    systemd-container
)
missing=()
for package in "${packages[@]}"; do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q ' installed' ||
        missing+=("$package")
done
((${#missing[@]})) || exit 0

if ((EUID != 0)); then
    echo "The real tests need root, and these packages: ${missing[*]}" >&2
    exit 1
fi
echo "postfix postfix/main_mailer_type select No configuration" | debconf-set-selections
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}"
