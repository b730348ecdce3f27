#!/usr/bin/env bash
# Throw-away Postfix on 127.0.0.1 that hands one domain to an LMTP port. Run as root.
#   postfix.sh start DIR [SMTP_PORT [LMTP_PORT [DOMAIN]]]      postfix.sh stop DIR
# It has no SMTP client and does no DNS, so no mail can leave the machine.
# The lines of DIR/extra.cf, if it is there, are added to main.cf.
# Needs: apt-get install --no-install-recommends postfix ("No configuration").
# DIR's parents must be world-searchable. Log: DIR/postfix.log
set -euo pipefail
PATH=$PATH:/usr/sbin
usage="usage: $0 start|stop DIR [SMTP_PORT [LMTP_PORT [DOMAIN]]]"
action=${1:?$usage}
dir=$(realpath -m "${2:?$usage}")
smtp_port=${3:-10025}
lmtp_port=${4:-10024}
domain=${5:-games.test}
pidfile=$dir/queue/pid/master.pid

die() { echo "postfix.sh: $*" >&2; exit 1; }
alive() { [[ $(ps -o stat=,comm= -p "$1") == [^Z]*master ]]; }

start() {
    ((EUID == 0)) || die "run as root"
    mkdir -p "$dir"/{conf,queue,data}
    chmod 755 "$dir"
    chown postfix "$dir/data"
    cat >"$dir/conf/main.cf" <<CONF
compatibility_level = 3.6
queue_directory = $dir/queue
data_directory = $dir/data
maillog_file_prefixes = $dir
maillog_file = $dir/postfix.log
myhostname = mx.$domain
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.1/32
mydestination =
alias_maps =
alias_database =
local_recipient_maps =
smtpd_peername_lookup = no
smtp_dns_support_level = disabled
lmtp_dns_support_level = disabled
smtpd_relay_restrictions = reject_unauth_destination
relay_domains = $domain
relay_transport = lmtp:inet:[127.0.0.1]:$lmtp_port
default_transport = discard:test instance
local_transport = discard:test instance
minimal_backoff_time = 1s
maximal_backoff_time = 2s
queue_run_delay = 1s
in_flow_delay = 0
CONF
    if [[ -f $dir/extra.cf ]]; then cat "$dir/extra.cf" >>"$dir/conf/main.cf"; fi
    cat >"$dir/conf/master.cf" <<CONF
127.0.0.1:$smtp_port inet n - n - - smtpd
cleanup  unix n - n -   0 cleanup
qmgr     unix n - n 300 1 qmgr
rewrite  unix - - n -   - trivial-rewrite
bounce   unix - - n -   0 bounce
defer    unix - - n -   0 bounce
trace    unix - - n -   0 bounce
flush    unix n - n -   0 flush
proxymap unix - - n -   - proxymap
showq    unix n - n -   - showq
error    unix - - n -   - error
retry    unix - - n -   - error
discard  unix - - n -   - discard
lmtp     unix - - n -   - lmtp
anvil    unix - - n -   1 anvil
tlsmgr   unix - - n -   1 tlsmgr
scache   unix - - n -   1 scache
postlog  unix-dgram n - n - 1 postlogd
CONF
    # Postfix pauses while its configuration files look freshly edited.
    touch -d '1 minute ago' "$dir"/conf/*.cf
    postfix -c "$dir/conf" start </dev/null >"$dir/start.log" 2>&1 ||
        die "$(cat "$dir/start.log"; tail -n 5 "$dir/postfix.log")"
    for _ in {1..100}; do
        if (read -rt 5 line </dev/tcp/127.0.0.1/"$smtp_port" && [[ $line == 220* ]]) 2>/dev/null; then
            echo "smtp=127.0.0.1:$smtp_port $domain -> lmtp=127.0.0.1:$lmtp_port"
            return
        fi
        sleep 0.1
    done
    stop
    die "no SMTP greeting; see $dir/postfix.log"
}

stop() {
    [[ -s $pidfile ]] || return 0
    local pid
    read -r pid <"$pidfile"
    alive "$pid" || return 0
    kill "$pid"
    for _ in {1..100}; do
        alive "$pid" || return 0
        sleep 0.1
    done
    die "pid $pid is still running"
}

case $action in start | stop) "$action" ;; *) die "$usage" ;; esac
