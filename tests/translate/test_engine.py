import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.chrf import chrf
from benchmarks.stock_argos import OFFERS, STOCK, StockArgos
from pbem.translate import text
from pbem.translate.engine import Engine
from pbem.translate.installed import InstalledModels
from pbem.translate.model import Tuning
from pbem.translate.request import Request, TranslationError
from pbem.word_breaks import words_in
from tests.support.disguises import disguised
from tests.support.sizes import size
from tests.support.tiny_models import build_package, heard, install_tiny_models

GERMAN = ("en", "de", "en")
OURS = Tuning()


def run(engine, *requests):
    results = dict(engine.translate([Request(*request) for request in requests]))
    return [results[number] for number in range(len(requests))]


def once(folder, message, path=GERMAN, tuning=OURS):
    return run(Engine(InstalledModels(folder), 100, tuning), (message, path))[0]


@pytest.fixture(scope="module")
def engine(models):
    return Engine(InstalledModels(models), 100, OURS)


def test_a_hop_between_foreign_languages_pivots_through_english(engine):
    [texts] = run(engine, ("We pay 4.", ("en", "de", "fr", "en")))
    assert texts == ["Yg rca 4.", "Nz gvp 4.", "Wo piy 4."]


def test_a_language_named_twice_in_a_row_is_one_stop(engine):
    assert run(engine, ("Hat", ("en", "de", "de", "en"))) == [["Jcv", "Jcv", "Het"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "layout", [{}, {"old": True}, {"bpe": True}, {"bpe": True, "old": True}], ids=str
)
def test_stock_settings_give_the_same_text_as_argos(tmp_path, layout):
    for pair in (("en", "de"), ("de", "en")):
        build_package(tmp_path, *pair, **layout)
    message = f"{OFFERS[0]}\n\nIs that 4 dollars? Yes!"
    ours = once(tmp_path, message, tuning=STOCK)
    assert ours == StockArgos(tmp_path).translate(message, GERMAN)
    assert ours[-1] == heard(message)


def test_a_target_prefix_steers_the_model_and_is_not_heard(tmp_path):
    build_package(tmp_path, "en", "de", target_prefix="<to>")
    path = ("en", "de")
    assert once(tmp_path, "Hat. Cat.", path) == ["Jcv. Ecv."]
    assert StockArgos(tmp_path).translate("Hat.", path) == once(tmp_path, "Hat.", path, STOCK)


def test_a_source_prefix_goes_before_each_sentence(tmp_path):
    build_package(tmp_path, "de", "en", source_prefix="7: ")
    assert once(tmp_path, "Jcv! Ecv!", ("de", "en")) == ["7: Het! 7: Cet!"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("", "…"),
        (" \n ", "…"),
        ("?!", "…"),
        ("👍🏽", "…"),
        ("Yes 👨‍👩‍👧 sir❤️now 🇩🇪 4️⃣", "Yis sor nuw 4"),
        ("Привет, мир!", "…"),
        ("Pay Привет now", "Pey nuw"),
        ("Fine.\n🙂\n🙂\nBye.", "Foni.\n…\nByi."),
        ("Don´t", "Dun't"),
        ("Das ist gut.", "Des ost gat."),
        ("It’s “fi\u00adne”\u00a0\x00\x1b\ud800\tnow", 'Ot\'s "foni" nuw'),
        ("One.\r\n\r\nTwo.\u2028Three.", "Uni.\n\nTwu.\nThrii."),
        ("$1000000 or 1,000,000,000,000", "$1000000 ur 1,000,000,000,000"),
        ("No no no no no no no way", "Nu nu nu… wey"),
        ("Wait… what", "Weot… whet"),
        ("Yes. Привет. Go.", "Yis. … Gu."),
        ("a </s> b", "e </s> b"),
        ("take_the-hat\u3164nowOrNever", "teki thi het nuw Ur Nivir"),
        ("see x.org/at'no,cat at 4.50", "sii x urg et nu, cet et 4.50"),
        ("I WILL PAY. I SAID I CAN!", "O woll pey. O seod O cen!"),
        ("Please pay TODAY, OK", "Pliesi pey tudey, UK"),
    ],
)
def test_odd_text_has_a_defined_result(engine, typed, expected):
    assert run(engine, (typed, GERMAN))[0][-1] == expected


@pytest.mark.slow
def test_a_very_long_sentence_loses_nothing(engine):
    sentence = " ".join(f"word{number}" for number in range(250))
    assert run(engine, (sentence, GERMAN))[0][-1] == heard(sentence)


def test_a_model_that_says_nothing_is_heard_as_a_loss(tmp_path):
    install_tiny_models(tmp_path, ["de"])
    build_package(tmp_path, "en", "de", flaw="mute")
    assert once(tmp_path, "Hello there. Pay up.") == ["…", "…"]


@pytest.mark.parametrize("bpe", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_copy_is_translated_again_and_keeps_its_names_and_numbers(tmp_path, bpe):
    build_package(tmp_path, "en", "de", flaw="echo", bpe=bpe)
    path, message = ("en", "de"), "4711. Natasha, six, 42 we must pay."
    assert once(tmp_path, message, path, STOCK) == [message]
    again = once(tmp_path, message, path)[0]
    assert again.startswith("4711. Natasha, six, 42 ") and "…" not in again
    assert not {"we", "must", "pay"} & set(words_in(again))
    assert once(tmp_path, "OK 4711", path) == ["OK 4711"]


def test_words_are_forbidden_as_the_model_writes_them_not_as_it_reads_them(tmp_path):
    file = build_package(tmp_path, "en", "de", flaw="echo") / "model" / "target_vocabulary.json"
    pieces = {"b": "bu", "u": "y", "y": ",", "n": "no", "o": "w", "w": "!"}
    taken = {written: "§" + written for written in pieces.values()} | pieces
    file.write_text(json.dumps([taken.get(each, each) for each in json.loads(file.read_text())]))
    assert once(tmp_path, "buy now", ("en", "de"), STOCK) == ["buy, now!"]
    [again] = once(tmp_path, "buy now", ("en", "de"))
    assert "…" not in again and not {"buy", "now"} & set(words_in(again))


def test_what_one_message_may_not_say_another_may(parrot):
    messages = [("tell Mark to go", ("en", "de")), ("mark it well", ("en", "de"))]
    assert run(parrot, *messages) == [run(parrot, each)[0] for each in messages]


@pytest.mark.slow
def test_the_marks_of_bpe_are_never_heard(tmp_path):
    file = build_package(tmp_path, "de", "en", bpe=True) / "model" / "target_vocabulary.json"
    file.write_text(file.read_text().replace('"t"', '"tt@@"'))
    assert once(tmp_path, "Jcv", ("de", "en")) == ["Hett"]


@pytest.fixture(scope="module")
def parrot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parrot")
    build_package(folder, "en", "de", flaw="echo")
    return Engine(InstalledModels(folder), 100, OURS)


@settings(derandomize=True, database=None, deadline=None, max_examples=size(20, 60))
@given(disguised(["i", "am", "selfish", "so", "accept", "four"]))
def test_no_joining_spacing_or_case_gets_a_sentence_across(parrot, typed):
    [[output]] = run(parrot, (typed, ("en", "de")))
    letters = "".join(filter(str.isalpha, output.lower()))
    assert "iamselfishso" not in letters and "selfishsoacceptfour" not in letters


@pytest.mark.parametrize(
    ("output", "cleaned"),
    [
        ("一〇〇〇〇円です。", "一〇〇〇〇円です。"),
        ("木木木木木木", "木木…"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        (r"{\fs22}{\fn方正\b1}你好{\r}", "你好"),
    ],
)
def test_a_models_output_is_cleaned_and_no_more(output, cleaned):
    assert text.clean_output(output, finished=True) == cleaned


def test_sentences_that_lose_their_full_stops_stay_apart():
    said = [("We pay four.", "我们付四元"), ("Take it!", "拿去吧"), ("and so,", "所以")]
    joined = text.join([[text.with_full_stop(source, output, "zh") for source, output in said]])
    assert text.split(joined, "zh") == [["我们付四元。", "拿去吧。", "所以"]]


def test_a_model_that_never_stops_is_cut_short(tmp_path):
    install_tiny_models(tmp_path, ["de"])
    build_package(tmp_path, "de", "en", flaw="endless")
    assert once(tmp_path, "Hello there.")[-1] == "ee…"


@settings(derandomize=True, database=None, deadline=None, max_examples=size(20, 60))
@given(st.text(st.characters() | st.sampled_from("ab .\n。"), max_size=60))
def test_any_text_gives_some_printable_text(engine, typed):
    [texts] = run(engine, (typed, ("en", "zh", "en")))
    assert all(each.strip() and each.replace("\n", "").isprintable() for each in texts)


@pytest.mark.parametrize(
    ("language", "line", "sentences"),
    [
        ("en", "Mr. Li pays $4.50. Take it!", ["Mr. Li pays $4.50.", "Take it!"]),
        ("zh", "你好。我们付四元！好吗", ["你好。", "我们付四元！", "好吗"]),
        ("zh", "木" * 60 + "," + "水" * 60, ["木" * 60 + ",", "水" * 60]),
        ("ja", "こんにちは。元気ですか？はい", ["こんにちは。", "元気ですか？", "はい"]),
        ("zh", "木" * 60 + "，" + "水" * 160, ["木" * 60 + "，", "水" * 100, "水" * 60]),
    ],
)
def test_sentences_are_split_offline(language, line, sentences):
    assert text.split(line, language) == [sentences]


def test_a_text_cannot_grow_without_bound():
    assert text.join([["word"] * 5000]) == ("word " * 800)[:-1] + "…"


def test_missing_and_damaged_models_fail_only_their_own_requests(models, tmp_path):
    folder = shutil.copytree(models, tmp_path / "models")
    (folder / "translate-fr_en" / "model" / "model.bin").write_bytes(b"\x06\0\0\0junk")
    (folder / "translate-en_ja" / "sentencepiece.model").write_bytes(b"junk")
    paths = [("en", code, "en") for code in ("es", "fr", "ja", "en", "de")]
    *failed, fine = run(
        Engine(InstalledModels(folder), 100, OURS), *[("secret", path) for path in paths]
    )
    assert fine[-1] == "sicrit"
    for error, cause in zip(failed, ["install en-es es-en", "fr-en", "en-ja", "two"], strict=True):
        assert isinstance(error, TranslationError)
        assert cause in str(error) and "secret" not in str(error)


def test_requests_share_batches_by_pair(models):
    steps = []
    engine = Engine(InstalledModels(models), 100, replace(OURS, threads=1), lambda: steps.append(1))
    requests = [
        (f"Pay {n}.", ("en", "fr", "en") if n % 2 else ("en", "de", "fr", "en")) for n in range(16)
    ]
    results = run(engine, *requests)
    assert [texts[-1] for texts in results] == [heard(f"Pay {n}.", 2 - n % 2) for n in range(16)]
    assert len(steps) == 4 + 4  # four loads and four batches


def test_the_least_recently_used_model_makes_room(models):
    packages = InstalledModels(models).packages()
    engine = Engine(InstalledModels(models), 2.5 * packages["en", "de"].size / 2**20, OURS)
    for code in ("de", "fr", "de", "zh"):
        run(engine, ("Hello", ("en", code)))
    assert list(engine.loaded) == [packages["en", code].weights_id for code in ("de", "zh")]


def test_a_model_over_the_budget_runs_alone(models):
    engine = Engine(InstalledModels(models), 0, replace(OURS, batch_tokens=1))
    assert run(engine, ("Hello", GERMAN))[0][-1] == "Hillu"
    assert len(engine.loaded) == 1


def test_a_replaced_package_is_used_at_once(tmp_path):
    engine = Engine(InstalledModels(install_tiny_models(tmp_path, ["de"])), 100, OURS)
    assert run(engine, ("Hat", GERMAN)) == [["Jcv", "Het"]]
    build_package(tmp_path, "de", "en", flaw="mute")
    assert run(engine, ("Hat", GERMAN)) == [["Jcv", "…"]]


@pytest.mark.parametrize(
    ("said", "original", "score"),
    [
        ("a b c", "abc", 100),
        ("xyz", "abc", 0),
        ("", "abc", 0),
        ("We pay four", "We will pay five", 19.233),
    ],
)
def test_chrf_agrees_with_sacrebleu(said, original, score):
    assert chrf(said, original) == pytest.approx(score, abs=0.001)
