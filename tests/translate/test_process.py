import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pbem.translate.process import MAX_CRASHES, memory_for_models_mb
from pbem.translate.request import Request, TranslationError
from tests.support.tiny_models import install_tiny_models

GERMAN = ("en", "de", "en")
HELLO = Request("Hello", GERMAN)

# Loaded by the child as sitecustomize. No real text is known to crash it, so these words do.
SABOTAGE = """
import os, sys, time, pathlib, pbem.translate.text as text
here, split = pathlib.Path(__file__).parent, text.split
sys.addaudithook(lambda event, _: event.startswith("socket.") and (here / "socket").touch())
def sabotaged(message, language):
    if message == "die" or language == "fr":
        os.kill(os.getpid(), 9)
    if message == "raise":
        raise ValueError("a player's secret")
    if message == "dial":
        __import__("socket").socket().close()
    if message == "hang":
        (here / "hanging").write_text(str(os.getpid()))
        time.sleep(60)
    return split(message, language)
text.split = sabotaged
"""


@pytest.fixture
def sabotage(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SABOTAGE)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def hanging_child(folder):
    return int(wait_for(lambda: (folder / "hanging").exists() and (folder / "hanging").read_text()))


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_one_niced_child_serves_every_call_and_knows_no_secret(open_translator, monkeypatch):
    monkeypatch.setenv("PBEM_SMTP_PASSWORD", "hunter2")
    translator = open_translator()
    assert translator.translate([]) == [] and translator.child.process is None
    missing, chinese = translator.translate(
        [Request("Hi", ("en", "es")), Request("ab", ("en", "zh"))]
    )
    assert isinstance(missing, TranslationError) and chinese == ["丐丑"]
    pid = translator.child.process.pid
    translator.stop_if_idle(600)
    assert translator.translate([HELLO]) == [["Jgnnq", "Hillu"]]
    assert translator.child.process.pid == pid
    assert os.getpriority(os.PRIO_PROCESS, pid) == min(19, os.nice(0) + 10)
    assert b"hunter2" not in Path(f"/proc/{pid}/environ").read_bytes()


def test_it_opens_no_connection(open_translator, sabotage):
    translator = open_translator()
    assert (
        translator.translate([Request("Hi. Pay.", ("en", "zh", "ja", "en"))])[0][-1] == "Hu. Piy."
    )
    assert not (sabotage / "socket").exists()
    files = [
        str(fd.readlink())
        for fd in Path(f"/proc/{translator.child.process.pid}/fd").iterdir()
        if int(fd.name) > 2
    ]
    assert not [name for name in files if name.startswith("socket:")]
    translator.translate([Request("dial", GERMAN)])
    assert (sabotage / "socket").exists(), "the watch must notice a socket"


def test_an_idle_or_dead_child_is_replaced_when_needed(open_translator):
    translator = open_translator()
    translator.translate([HELLO])
    idle = translator.child.process.pid
    translator.stop_if_idle(0)
    assert not running(idle)
    translator.translate([HELLO])
    os.kill(translator.child.process.pid, signal.SIGKILL)
    assert translator.translate([HELLO])[0][-1] == "Hillu"


def test_a_text_that_kills_the_child_fails_alone_and_is_lost_in_the_end(open_translator, sabotage):
    translator, poison = open_translator(), Request("die", GERMAN)
    killer, bystander = translator.translate([poison, HELLO])
    assert "Killed" in str(killer) and bystander[-1] == "Hillu"
    *errors, last = [translator.translate([poison])[0] for _ in range(MAX_CRASHES - 1)]
    assert all(isinstance(error, TranslationError) for error in errors)
    assert last == ["…", "…"]


def test_a_model_that_kills_the_child_loses_no_message(open_translator, sabotage, monkeypatch):
    monkeypatch.setattr("pbem.translate.process.MAX_CRASHES", 1)
    *french, german = open_translator().translate(
        [Request("Hi", ("en", "fr", "en"))] * 20 + [HELLO]
    )
    assert all(isinstance(error, TranslationError) for error in french)
    assert german[-1] == "Hillu"


def test_a_crash_keeps_the_text_out_of_the_log(open_translator, sabotage, capfd, caplog):
    [error] = open_translator().translate([Request("raise", GERMAN)])
    assert "ValueError" in str(error)
    assert "secret" not in str(error) + caplog.text + capfd.readouterr().err


def test_a_hung_child_is_killed_and_replaced(open_translator):
    translator = open_translator()
    translator.translate([HELLO])
    child = translator.child
    frozen, start = child.process.pid, child._start
    os.kill(frozen, signal.SIGSTOP)

    # Only the frozen child gets a short timeout, so a busy machine cannot fail this.
    def start_with_timeout():
        process = start()
        child.timeout = 0.05 if process.pid == frozen else 60
        return process

    child._start = start_with_timeout
    more_than_a_pipe_holds = [HELLO, Request("x" * 200_000, ("en", "es"))]
    assert translator.translate(more_than_a_pipe_holds)[0][-1] == "Hillu"
    assert not running(frozen)


def test_close_ends_a_translation_in_progress(open_translator, sabotage):
    translator = open_translator()
    with ThreadPoolExecutor() as pool:
        pending = pool.submit(translator.translate, [Request("hang", GERMAN)])
        pid = hanging_child(sabotage)
        translator.close()
        assert "closed" in str(pending.result(timeout=10)[0])
    assert not running(pid)
    assert isinstance(translator.translate([HELLO])[0], TranslationError)
    assert translator.child.process.pid == pid


def test_a_busy_child_dies_with_its_parent(models, sabotage):
    code = f"""
import sys, pathlib
sys.path.insert(0, {str(sabotage)!r})
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request
TranslatorProcess(pathlib.Path({str(models)!r}), 9).translate([Request("hang", ("en", "de"))])
"""
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        child = hanging_child(sabotage)
        assert running(child)
        parent.kill()
    wait_for(lambda: not running(child))


def test_models_installed_meanwhile_are_found(open_translator, tmp_path):
    translator = open_translator(tmp_path)
    assert isinstance(translator.translate([HELLO])[0], TranslationError)
    install_tiny_models(tmp_path, ["de"])
    assert translator.translate([HELLO])[0][-1] == "Hillu"


@pytest.mark.parametrize(("machine", "models"), [(500, 150), (1000, 300), (2000, 1000)])
def test_the_memory_budget_follows_the_machine(machine, models, monkeypatch):
    monkeypatch.setattr("os.sysconf", {"SC_PAGE_SIZE": 2**20, "SC_PHYS_PAGES": machine}.get)
    assert memory_for_models_mb() == models
