"""A fresh Debian under its own systemd, on a network that has only loopback. It needs root.

Packages are fetched beforehand, so that apt and pip work in there with no way out.
"""

import ctypes
import fcntl
import hashlib
import os
import shutil
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import dns.message
import dns.rcode
import dns.zone

from tests.support.servers import HOST, wait_until

CHECKOUT = Path(__file__).parents[2]
USER = "ada"
SOURCE = "/srv/pbem"

_CACHE = CHECKOUT / ".cache" / "machine"
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"
_CLONE_NEWNET = 0x40000000
_PREPARE = f"""
useradd --create-home --shell /bin/bash {USER}
chmod 700 /home/{USER}
echo '{USER} ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/{USER}
echo 'debconf debconf/frontend select Noninteractive' | debconf-set-selections
apt-get update
apt-get install --yes --download-only git curl postfix python3-venv
echo 'Acquire::Retries "0";' > /etc/apt/apt.conf.d/80offline
printf '[global]\\nno-index = true\\nfind-links = /srv/wheels\\n' > /etc/pip.conf
echo 'nameserver {HOST}' > /etc/resolv.conf
echo vps > /etc/hostname
echo '{HOST} localhost vps' > /etc/hosts
"""


def _call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


def _once(name, make):
    """A folder in the cache, made whole or not at all."""
    _CACHE.mkdir(0o700, parents=True, exist_ok=True)
    with (_CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (_CACHE / name).exists():
            shutil.rmtree(_CACHE / "unfinished", ignore_errors=True)
            make(_CACHE / "unfinished")
            (_CACHE / "unfinished").rename(_CACHE / name)
    return _CACHE / name


def _make_debian(folder):
    packages = "--include=ca-certificates,dbus,sudo,systemd"
    _call("debootstrap", "--variant=minbase", packages, "bookworm", folder)
    _call("chroot", folder, "sh", "-ec", _PREPARE, env={"PATH": _PATH})


def _make_wheels(folder):
    assert sys.version_info[:2] == (3, 11), "the wheels must suit Debian 12's Python"
    pip = (sys.executable, "-m", "pip", "wheel", "--wheel-dir", folder)
    _call(*pip, "--constraint", "constraints.txt", ".[postgres]", "hatchling", cwd=CHECKOUT)
    next(folder.glob("pbem-*.whl")).unlink()


def fetch_parts():
    """Call it before `own_network`."""
    wanted = b"".join((CHECKOUT / n).read_bytes() for n in ("constraints.txt", "pyproject.toml"))
    debian = _once(f"debian-{hashlib.sha256(_PREPARE.encode()).hexdigest()[:8]}", _make_debian)
    return debian, _once(f"wheels-{hashlib.sha256(wanted).hexdigest()[:8]}", _make_wheels)


@contextmanager
def own_network():
    """For this thread, and the threads and processes that it starts."""
    libc = ctypes.CDLL(None)
    with Path("/proc/thread-self/ns/net").open() as before:
        assert libc.unshare(_CLONE_NEWNET) == 0, "this needs root"
        try:
            _call("ip", "link", "set", "lo", "up")
            yield
        finally:
            assert libc.setns(before.fileno(), _CLONE_NEWNET) == 0


class NameServer(socketserver.UDPServer):
    """Answers from the lines of a zone file. For use within `own_network`."""

    def __init__(self):
        super().__init__((HOST, 53), None)
        self.publish()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def publish(self, *lines):
        text = "\n".join(["$TTL 0", *lines, ""])
        self.zone = dns.zone.from_text(text, ".", relativize=False, check_origin=False)

    def finish_request(self, request, client):
        query = dns.message.from_wire(request[0])
        answer, question = dns.message.make_response(query), query.question[0]
        if found := self.zone.get_rrset(question.name, question.rdtype):
            answer.answer.append(found)
        elif not self.zone.get_node(question.name):
            answer.set_rcode(dns.rcode.NXDOMAIN)
        request[1].sendto(answer.to_wire(), client)


class Machine:
    """Runs inside `with`. `SOURCE` in it is a repository of this checkout as it is now."""

    def __init__(self, debian, wheels):
        self._debian, self._wheels = debian, wheels

    def __enter__(self):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="machine-")))
            self.root = folder / folder.name.replace("_", "x")
            _call("cp", "-a", self._debian, self.root)
            self._copy_checkout()
            groups = [stack.enter_context(_own_cgroup(each, folder.name)) for each in _cgroups()]
            enter = "".join(f"echo $$ > {group}/cgroup.procs; " for group in groups)
            boot = ["systemd-nspawn", "--boot", "--directory", self.root, "--keep-unit"]
            boot += ["--register=no", "--link-journal=no", "--resolv-conf=off", "--timezone=off"]
            boot += ["--console=read-only", f"--bind-ro={self._wheels}:/srv/wheels"]
            self._console = folder / "console.log"
            with self._console.open("w") as console:
                self._nspawn = subprocess.Popen(
                    ["sh", "-ec", f'{enter}exec "$@"', "-", *boot],
                    stdin=subprocess.DEVNULL,
                    stdout=console,
                    stderr=console,
                )
            stack.callback(self._nspawn.wait, 120)
            stack.callback(self._nspawn.terminate)
            wait_until(self._booted, 60)
            self.run(f"sudo chown -R {USER}: {SOURCE}")
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def run(self, script, typed="", check=True):
        """As the ordinary user, from their home. Gives all that it printed."""
        children = Path(f"/proc/{self._nspawn.pid}/task/{self._nspawn.pid}/children")
        enter = ["nsenter", "--all", "--target", children.read_text().split()[0]]
        done = subprocess.run(
            [*enter, "runuser", "-u", USER, "--", "bash", "-eo", "pipefail", "-c", f"cd\n{script}"],
            env={"PATH": _PATH, "LANG": "C.UTF-8"},
            input=typed,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        if check and done.returncode:
            journal = self.run("sudo journalctl -n 40 -u 'pbem*' -u 'postfix*'", check=False)
            raise AssertionError(f"{script}\n{done.stdout[-4000:]}\n{journal}")
        return done.stdout

    def _booted(self):
        console = self._console.read_text(errors="replace")
        assert self._nspawn.poll() is None, console
        return "Multi-User System" in console

    def _copy_checkout(self):
        source = self.root / SOURCE.lstrip("/")
        listed = _call("git", "ls-files", "-coz", "--exclude-standard", cwd=CHECKOUT)
        for name in listed.split("\0"):
            if (CHECKOUT / name).is_file():
                (source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, source / name)
        git = ("git", "-c", "user.name=test", "-c", "user.email=test@games.test")
        for step in "init", "add .", "commit --message=Test":
            _call(*git, *step.split(), cwd=source, env={"PATH": os.environ["PATH"]})


def _cgroups():
    """Where this process is, in the hierarchies by which systemd keeps track of processes."""
    top = Path("/sys/fs/cgroup")
    folders = {"": top if (top / "cgroup.procs").exists() else top / "unified"}
    folders["name=systemd"] = top / "systemd"
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers in folders and folders[controllers].is_dir():
            yield folders[controllers] / path.lstrip("/")


@contextmanager
def _own_cgroup(parent, name):
    group = parent / name
    group.mkdir()
    try:
        yield group
    finally:
        for folder, _, _ in os.walk(group, topdown=False):
            Path(folder).rmdir()
