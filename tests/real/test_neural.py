"""The desk on flan-t5-base."""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.stock_argos import OFFERS, StockArgos, survival
from pbem.translate.desk import Desk, Request
from pbem.translate.engine import Engine
from pbem.translate.shelf import Shelf
from pbem.translate.text import LONGEST_TEXT
from pbem.translate.tuning import STOCK
from tests.support.neural import neural_models

pytestmark = pytest.mark.real

FRENCH = ("en", "fr", "en")


@pytest.fixture(scope="module")
def desk():
    with closing(Desk(neural_models(), 1000, 600)) as desk:
        yield desk


def test_stock_settings_give_the_same_text_as_argos():
    argos, engine = StockArgos(neural_models()), Engine(Shelf(neural_models()), 1000, STOCK)
    for offer, path in zip(OFFERS, [FRENCH, FRENCH, ("en", "de", "fr", "en")], strict=False):
        [(_, ours)] = engine.translate([Request(offer, path)])
        # Argos leaves a doubled space where it copies an unknown word.
        assert ours == [text.replace("  ", " ") for text in argos.translate(offer, path)]


def test_offers_come_back_garbled_but_recognisable(desk):
    offers = OFFERS[:8]
    french, heard = zip(*desk.translate([Request(offer, FRENCH) for offer in offers]), strict=True)
    assert "quatre" in french[0]
    assert survival(french, offers) < 40 < survival(heard, offers) < 95


def test_short_messages_do_not_cross_in_english(desk):
    texts = ["Take it or leave it.", "Four dollars is fair.", "Trust me.", "Too expensive!"]
    results = desk.translate([Request(text, ("en", "de")) for text in texts])
    assert all(survival(german, [text]) < 60 for german, text in zip(results, texts, strict=True))


def test_odd_text_has_a_defined_result(desk):
    texts = [
        "👍",
        "你好，朋友。",
        "ha " * 100,
        "Yes 👍 my friend.",
        "Ich zahle vier Dollar.",
        "4711",
    ]
    results = desk.translate([Request(text, FRENCH) for text in texts])
    thumb, chinese, laughter, mixed, german, number = (result[-1] for result in results)
    assert thumb == chinese == "…"
    assert 0 < len(laughter) < 100
    assert "friend" in mixed and mixed.isascii()
    assert german.strip() and "4711" in number
    assert not any("<unk>" in text or "⁇" in text for result in results for text in result)


def test_one_sentence_of_two_thousand_characters_is_translated_in_pieces(desk):
    rambling = " and ".join(OFFERS).lower().replace(".", ",")[:2000]
    [[_, heard]] = desk.translate([Request(rambling, FRENCH)])
    assert 500 < len(heard) <= LONGEST_TEXT


def test_the_pairs_share_their_weights_on_disk_and_in_memory(desk):
    packages = Shelf(neural_models()).packages().values()
    assert len({(each.folder / "model" / "model.bin").stat().st_ino for each in packages}) == 1
    desk.translate([Request("Good morning.", ("en", "de", "fr", "en"))])
    resident = int(Path(f"/proc/{desk.pid}/statm").read_text().split()[1]) * 4096
    assert resident < 3 * max(each.size for each in packages)


def test_it_translates_with_no_network_at_all():
    offline = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"], check=False).returncode:
        pytest.skip("network namespaces are not allowed here")
    command = [sys.executable, "-m", "pbem", "translate", "--via", "fr", "We pay four dollars."]
    environment = {"PBEM_MODELS_DIR": str(neural_models()), "PATH": "/usr/bin:/bin"}
    lines = subprocess.check_output([*offline, *command], env=environment, text=True).splitlines()
    assert "quatre" in lines[1] and "dollars" in lines[-1]
