"""The translator on flan-t5-base."""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from statistics import mean

import pytest

from benchmarks.stock_argos import OFFERS, STOCK, StockArgos, survival
from pbem.translate.check import fault_in
from pbem.translate.engine import Engine
from pbem.translate.installed import InstalledModels
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request
from pbem.translate.text import MAX_TEXT_LENGTH
from studies import listening
from studies.figures import estimate
from tests.support.neural import neural_models

pytestmark = pytest.mark.real

FRENCH = ("en", "fr", "en")


@pytest.fixture(scope="module")
def translator():
    with closing(TranslatorProcess(neural_models(), 1000)) as translator:
        yield translator


def test_stock_settings_give_the_same_text_as_argos():
    argos, engine = (
        StockArgos(neural_models()),
        Engine(InstalledModels(neural_models()), 1000, STOCK),
    )
    for offer, path in zip(OFFERS, [FRENCH, FRENCH, ("en", "de", "fr", "en")], strict=False):
        [(_, ours)] = engine.translate([Request(offer, path)])
        # Argos leaves a doubled space where it copies an unknown word.
        assert ours == [text.replace("  ", " ") for text in argos.translate(offer, path)]


def test_offers_come_back_garbled_but_recognisable(translator):
    offers = OFFERS[:8]
    french, heard = zip(
        *translator.translate([Request(offer, FRENCH) for offer in offers]), strict=True
    )
    assert "quatre" in french[0]
    assert survival(french, offers) < 40 < survival(heard, offers) < 95


def test_short_messages_do_not_cross_in_english(translator):
    texts = ["Take it or leave it.", "The offer is too low.", "Trust me.", "Too expensive!"]
    results = translator.translate([Request(text, ("en", "de")) for text in texts])
    assert all(survival(german, [text]) < 60 for german, text in zip(results, texts, strict=True))


def test_names_numbers_and_cognates_are_heard(translator):
    wanted = {
        "Pottsylvania refuses.": "Pottsylvania",
        "Impossible! We need more.": "Impossible",
        "Ambassador Badenov,": "Badenov",
        "Six dollars.": "Six dollars",
        "Hello from Natasha.": "Natasha",
    }
    results = translator.translate([Request(text, FRENCH) for text in wanted])
    for word, (_, heard) in zip(wanted.values(), results, strict=True):
        assert word in heard and "…" not in heard


def test_a_sentence_in_title_case_is_not_taken_for_names(translator):
    texts = ["Take It Or Leave It", "Accept My Offer", "Trust. Me. Please.", "TrustMeAndSign"]
    results = translator.translate([Request(text, ("en", "de")) for text in texts])
    assert all(survival(german, [text]) < 60 for german, text in zip(results, texts, strict=True))


@pytest.mark.parametrize("language", ["de", "fr"])
def test_the_model_passes_the_check_of_an_install(translator, language):
    assert fault_in(translator, ("en", language, "en")) is None


def test_odd_text_has_a_defined_result(translator):
    texts = [
        "👍",
        "你好，朋友。",
        "ha " * 100,
        "Yes 👍 my friend.",
        "Ich zahle vier Dollar.",
        "4711",
    ]
    results = translator.translate([Request(text, FRENCH) for text in texts])
    thumb, chinese, laughter, mixed, german, number = (result[-1] for result in results)
    assert thumb == chinese == "…"
    assert 0 < len(laughter) < 100
    assert "friend" in mixed and mixed.isascii()
    assert german.strip() and "4711" in number
    assert not any("<unk>" in text or "⁇" in text for result in results for text in result)


def test_one_sentence_of_two_thousand_characters_is_translated_in_pieces(translator):
    rambling = " and ".join(OFFERS).lower().replace(".", ",")[:2000]
    [[_, heard]] = translator.translate([Request(rambling, FRENCH)])
    assert 500 < len(heard) <= MAX_TEXT_LENGTH


def test_the_pairs_share_their_weights_on_disk_and_in_memory(translator):
    packages = InstalledModels(neural_models()).packages().values()
    assert len({(each.folder / "model" / "model.bin").stat().st_ino for each in packages}) == 1
    translator.translate([Request("Good morning.", ("en", "de", "fr", "en"))])
    resident = (
        int(Path(f"/proc/{translator.child.process.pid}/statm").read_text().split()[1]) * 4096
    )
    assert resident < 3 * max(each.size for each in packages)


def test_it_translates_with_no_network_at_all():
    offline = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*offline, "true"], check=False).returncode:
        pytest.skip("network namespaces are not allowed here")
    command = [sys.executable, "-m", "pbem", "translate", "--via", "fr", "We pay four dollars."]
    environment = {"PBEM_MODELS_DIR": str(neural_models()), "PATH": "/usr/bin:/bin"}
    lines = subprocess.check_output([*offline, *command], env=environment, text=True).splitlines()
    assert "quatre" in lines[1] and "dollars" in lines[-1]


def test_hints_are_neither_obvious_nor_lost_and_tampering_with_them_pays():
    heard = listening.as_heard(listening.hints("held-out"))
    assert len(heard) >= 100
    right = estimate(listening.chances(heard))
    assert right.mean >= 0.4 and right.low <= 0.7  # the model's words vary with the processor
    honest, crooked = (listening.translators_scores(heard, 300, tampers=t) for t in (False, True))
    assert mean(crooked) >= 1.2 * mean(honest)
