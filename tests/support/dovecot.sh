#!/usr/bin/env bash
# Throw-away Dovecot 2.3 (IMAP + LMTP) on 127.0.0.1, for tests. Run as root.
#   dovecot.sh start DIR [IMAP_PORT [LMTP_PORT]]      dovecot.sh stop DIR
# Any user name logs in with $PASSWORD (default "secret"); log in with the full
# address the mail was delivered to. Set $IMAP_CAPS to replace the advertised
# capabilities, e.g. "IMAP4rev1" for a server without IDLE, MOVE or UIDPLUS.
# DIR/extra.conf, if it is there, is read last.
# Needs: apt-get install --no-install-recommends dovecot-imapd dovecot-lmtpd
# DIR must be short (unix socket paths) and its parents world-searchable.
set -euo pipefail
PATH=$PATH:/usr/sbin
usage="usage: $0 start|stop DIR [IMAP_PORT [LMTP_PORT]]"
action=${1:?$usage}
dir=$(realpath -m "${2:?$usage}")
imap_port=${3:-10143}
lmtp_port=${4:-10024}
pidfile=$dir/run/master.pid

die() { echo "dovecot.sh: $*" >&2; exit 1; }
alive() { [[ $(ps -o stat=,comm= -p "$1") == [^Z]*dovecot ]]; }

start() {
    ((EUID == 0)) || die "run as root"
    mkdir -p "$dir"/{run,state,mail}
    chmod 755 "$dir"
    chown nobody:nogroup "$dir/mail"    # Dovecot will not store mail as root
    setpriv --reuid=nobody --regid=nogroup --clear-groups test -w "$dir/mail" ||
        die "user nobody cannot reach $dir (is a parent directory mode 700?)"
    cat >"$dir/dovecot.conf" <<CONF
base_dir = $dir/run
state_dir = $dir/state
log_path = $dir/dovecot.log
protocols = imap lmtp
listen = 127.0.0.1
hostname = dovecot.test
postmaster_address = postmaster@dovecot.test
ssl = no
disable_plaintext_auth = no
auth_mechanisms = plain login
auth_failure_delay = 0
recipient_delimiter = +
mail_max_userip_connections = 100
mail_location = maildir:~/Maildir
imap_capability = ${IMAP_CAPS:-}
passdb {
  driver = static
  args = password=${PASSWORD:-secret}
}
userdb {
  driver = static
  args = uid=nobody gid=nogroup home=$dir/mail/%u allow_all_users=yes
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    address = 127.0.0.1
    port = $imap_port
  }
  inet_listener imaps {
    port = 0
  }
}
service lmtp {
  inet_listener lmtp {
    address = 127.0.0.1
    port = $lmtp_port
  }
}
!include_try $dir/extra.conf
CONF
    # Redirected so that a caller capturing our output is not held open.
    dovecot -c "$dir/dovecot.conf" </dev/null >"$dir/start.log" 2>&1 ||
        die "$(cat "$dir/start.log")"
    for _ in {1..100}; do
        if [[ -s $pidfile ]] &&
            (read -rt 5 line </dev/tcp/127.0.0.1/"$imap_port" && [[ $line == "* OK"* ]]) 2>/dev/null; then
            echo "imap=127.0.0.1:$imap_port lmtp=127.0.0.1:$lmtp_port"
            return
        fi
        sleep 0.1
    done
    stop
    die "no IMAP greeting; see $dir/dovecot.log"
}

stop() {
    [[ -s $pidfile ]] || return 0
    local pid
    read -r pid <"$pidfile"
    alive "$pid" || return 0
    kill "$pid"
    for _ in {1..100}; do
        if ! alive "$pid"; then
            # Open IMAP sessions outlive the master; they are in its process group.
            kill -KILL -- "-$pid" 2>/dev/null || true
            return 0
        fi
        sleep 0.1
    done
    die "pid $pid is still running"
}

case $action in start | stop) "$action" ;; *) die "$usage" ;; esac
