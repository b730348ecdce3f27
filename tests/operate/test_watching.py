"""`/healthz`, `/metrics`, `pbem status`, the watchdog and the logs."""

import json
import logging
import os
import re
import signal
import socket
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import pytest
from prometheus_client.parser import text_string_to_metric_families
from typer.testing import CliRunner

from pbem.cli import build
from pbem.cli.serve import run
from pbem.cli.status import site_status
from pbem.config import check_settings
from pbem.daemon.daemon import Daemon
from pbem.daemon.monitor import systemd
from pbem.daemon.monitor.liveness import Liveness
from pbem.errors import OperatorError
from pbem.health.figures import STUCK_AFTER
from pbem.health.status_file import running_processes
from pbem.store.models import OutboxItem
from tests.support.live import LiveSite
from tests.support.players import SERVER, compose
from tests.support.servers import HOST, free_port, wait_until


class Watched(LiveSite):
    """The daemon on a thread, with a socket where systemd's would be."""

    def __init__(self, folder, monkeypatch, hung_after=STUCK_AFTER, **settings):
        self.http = free_port()
        super().__init__(folder, http=self.http, **settings)
        self.systemd = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.systemd.bind(f"\0pbem-test-{self.http}")
        monkeypatch.setenv("NOTIFY_SOCKET", f"@pbem-test-{self.http}")
        monkeypatch.setenv("WATCHDOG_USEC", "200000")
        self.daemon = Daemon(check_settings(self.settings))
        arguments = self.daemon, Liveness(self.daemon, hung_after), systemd.Notifier()
        self.thread = threading.Thread(target=run, args=arguments)
        self.told = []

    def start(self):
        threading.Thread(target=self._listen, daemon=True).start()
        self.thread.start()
        wait_until(lambda: "READY=1\n" in self.told)

    def stop(self, how=None):
        self.daemon.stopping.set()
        self.thread.join()

    def _listen(self):
        with self.systemd:
            while "STOPPING" not in "".join(self.told[-1:]):
                self.told.append(self.systemd.recv(4096).decode())

    def get(self, path, method="GET"):
        with closing(HTTPConnection(HOST, self.http, timeout=30)) as connection:
            connection.request(method, path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def metrics(self):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}

    def fails_with(self, pattern):
        wait_until(lambda: (got := self.get("/healthz"))[0] == 503 and re.search(pattern, got[1]))

    def is_fed(self, within=30):
        before = len(self.told)
        with suppress(AssertionError):
            wait_until(lambda: self.told[before:].count("WATCHDOG=1\n") > 1, within)
        return self.told[before:].count("WATCHDOG=1\n") > 1

    def worker(self, name):
        return next(worker for worker in self.daemon.workers if worker.name == name)

    def status(self, *flags):
        return CliRunner().invoke(build(["status"]), ["status", *flags], env=self.environment)


@pytest.fixture
def watch(tmp_path, monkeypatch):
    with ExitStack() as stack:
        yield lambda **given: stack.enter_context(Watched(tmp_path, monkeypatch, **given))


def test_a_well_server_says_so_everywhere(watch):
    site = watch()
    site.party("plots", 2)
    wait_until(lambda: not site.metrics()["pbem_queue_waiting", "outbox"])
    assert site.get("/healthz?from=monitor") == (200, "ok\n")
    assert site.get("/")[0] == 404
    assert site.get("/healthz", "HEAD") == (200, "")
    assert site.get("/healthz", "POST")[0] == 405
    metrics = site.metrics()
    assert all(name.startswith("pbem_") for name, *_ in metrics)
    assert metrics["pbem_healthy",] == metrics["pbem_tables", "plots", "playing"] == 1
    assert metrics["pbem_mail_received_last_day",] == 3
    assert metrics["pbem_mail_sent_last_day",] == len(site.relay.mails)
    assert site.is_fed()
    shown = site.status()
    assert shown.exit_code == 0
    assert shown.output.startswith(f"{SERVER} is running, and all is well.")
    assert "plots: 1 playing" in shown.output
    assert json.loads(site.status("--json").output)["figures"]["people"] == 2
    site.stop()
    shown = site.status()
    assert (shown.exit_code, shown.output.split("\n")[0]) == (1, f"{SERVER} is not running.")


def test_an_outage_elsewhere_fails_the_check_and_causes_no_restart(watch):
    site = watch()
    site.relay.stop()
    site.deliver(compose("ann@players.test", "HELP"))
    site.fails_with("relay: .*refused")
    assert site.metrics()["pbem_trouble", "relay"] == 1
    assert site.is_fed()
    assert any(line.startswith("STATUS=relay: ") for line in site.told)
    shown = site.status()
    assert shown.exit_code == 1 and "relay: " in shown.output
    site.relay.start()
    wait_until(lambda: site.get("/healthz")[0] == 200, 30)


def test_an_inbox_that_cannot_be_read_fails_the_check(watch):
    site = watch(imap_url=f"imap://{HOST}:{free_port()}", imap_password="secret")
    site.fails_with("inbox: .*refused")
    assert site.is_fed()


def test_a_stuck_queue_fails_the_check(watch):
    site, now = watch(), time.time()
    with site.daemon.referee.database.transaction() as session:
        times = {"created": now - STUCK_AFTER - 1, "not_before": now + 999}
        session.add(
            OutboxItem(lane="a", recipient="a@players.test", kind="info", priority=1, **times)
        )
    site.fails_with("outbox queue: something has waited for 15 minutes")
    assert "outbox queue" in site_status(site.daemon.settings).problems
    assert site.is_fed()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_dead_worker_starves_the_watchdog(watch):
    site = watch()
    site.worker("intake").step = sys.exit
    site.fails_with("intake: its thread has died")
    assert not site.is_fed(within=1)


@pytest.mark.slow
def test_a_hung_worker_starves_the_watchdog_until_it_recovers(watch):
    site, release = watch(hung_after=1.5), threading.Event()
    site.worker("sender").step = lambda: not release.wait(30)
    site.fails_with("sender: it has been hung")
    assert not site.is_fed(within=1)
    release.set()
    assert site.is_fed()


def test_a_taken_port_stops_the_start(tmp_path, monkeypatch):
    site = Watched(tmp_path, monkeypatch)
    with (
        site.systemd,
        socket.create_server((HOST, site.http)),
        pytest.raises(OperatorError, match="http: "),
    ):
        run(site.daemon, Liveness(site.daemon), systemd.Notifier())


@pytest.mark.slow
def test_the_real_process_logs_for_the_journal_and_is_missed_once_killed(tmp_path, monkeypatch):
    (tmp_path / "daemon.log").touch()
    stream = (tmp_path / "daemon.log").stat()
    monkeypatch.setenv("JOURNAL_STREAM", f"{stream.st_dev}:{stream.st_ino}")
    with LiveSite(tmp_path, smtp_url=f"smtp://{HOST}:{free_port()}") as site:
        site.deliver(compose("ann@players.test", "HELP my private words"))
        wait_until(lambda: "\n<3>relay: " in site.log)
        assert site.log.startswith(f"<6>serving as {SERVER}\n")
        assert "private" not in site.log
        assert [process.pid for process in running_processes(tmp_path / "data")] == [
            site.process.pid
        ]
        [status_file] = (tmp_path / "data").glob("serving-*")
        site.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, site.process.pid, os.WSTOPPED)
        os.utime(status_file, (0, time.time() - 120))
        assert "no sign of life" in running_processes(tmp_path / "data")[0].problems["process"]
        site.stop(signal.SIGKILL)
        assert not running_processes(tmp_path / "data")


def test_a_log_record_is_one_line_without_an_exceptions_words():
    try:
        raise ValueError("TELL blue a secret")
    except ValueError:
        record = logging.LogRecord("x", logging.ERROR, "", 0, "one\n<0>two", (), sys.exc_info())
    line = systemd._Formatter(for_journal=True).format(record)
    assert re.fullmatch(r"<3>one <0>two: ValueError at test_watching.py:\d+", line)
