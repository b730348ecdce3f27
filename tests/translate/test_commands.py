import json
import os
import shutil
import socket
import stat
import zipfile
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from pbem.cli import build
from pbem.cli.models import install_pairs
from pbem.config import Settings
from pbem.errors import OperatorError
from pbem.translate.check import SENTENCES
from pbem.translate.convert import prefix_for
from pbem.translate.installed import InstalledModels
from pbem.translate.names import pairs_named
from pbem.translate.staging import installing
from tests.support.tiny_models import build_package, install_tiny_models, pack, tiny_index


def pbem(*arguments):
    app = build(["models", "translate"])
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def refusal(*arguments):
    with pytest.raises(OperatorError) as caught:
        pbem(*arguments)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def contents(folder):
    return sorted(path.name for path in folder.glob("*"))


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    """An empty models folder, and an index that refuses connections."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PBEM_MODELS_DIR", str(tmp_path / "models"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PBEM_MODELS_INDEX", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield InstalledModels(tmp_path / "models")


@pytest.fixture
def index(installed, tmp_path, monkeypatch):
    """`mishaps` lists what befalls the next requests for each file, and `asked` counts them."""
    mishaps, asked = defaultdict(list), Counter()

    def mishap(name):
        asked[name] += 1
        return mishaps[name].pop(0) if mishaps[name] else None

    monkeypatch.setattr("urllib3.Retry.sleep", lambda _: None)
    with tiny_index(tmp_path / "index", ["de", "fr"], mishap) as url:
        monkeypatch.setenv("PBEM_MODELS_INDEX", url)
        yield SimpleNamespace(url=url, folder=tmp_path / "index", mishaps=mishaps, asked=asked)


def test_a_preset_is_installed_listed_and_removed(installed, index):
    output = pbem("models", "install", "mild")
    assert "kB" in output
    assert installed.languages() == {"de", "fr"} and len(contents(installed.folder)) == 4
    listed = pbem("models", "list", "--available")
    assert "mild: ready" in listed and "classic: needs zh" in listed and "  fr  fr" in listed
    assert "es is not installed" in refusal("models", "remove", "de", "es")
    pbem("models", "remove", "de", "en-fr")
    assert contents(installed.folder) == ["translate-fr_en"]


def test_what_is_installed_needs_no_index(installed):
    install_tiny_models(installed.folder, ["de"])
    assert "Already installed" in pbem("models", "install", "de")
    assert "cannot be reached" in refusal("models", "install", "de", "--replace")


def test_an_unreachable_index_names_the_way_out(installed):
    settings = Settings(models_dir=installed.folder, models_index=os.environ["PBEM_MODELS_INDEX"])
    with pytest.raises(OperatorError, match=r"refused.*make hub-models"):
        install_pairs(settings, pairs_named(["classic"]))
    assert not installed.folder.exists()


@pytest.mark.parametrize("body", ["<html>Log in to the wifi</html>", "7", '[1, {"links": 2}]'])
def test_an_answer_that_is_no_index(index, body):
    (index.folder / "index.json").write_text(body)
    assert "not with an Argos index" in refusal("models", "install", "de")


def test_a_language_that_the_index_lacks_stops_everything(installed, index):
    assert "no en-zh, zh-en" in refusal("models", "install", "classic")
    assert contents(installed.folder) == []


def test_the_next_mirror_is_tried_and_only_web_links(installed, index):
    entries = json.loads((index.folder / "index.json").read_text())
    for entry in entries:
        entry["links"][:0] = [(index.folder / "index.json").as_uri(), index.url + ".gone"]
    (index.folder / "index.json").write_text(json.dumps(entries))
    pbem("models", "install", "en-de")
    assert contents(installed.folder) == ["translate-en_de"]


@pytest.mark.parametrize("fault", ["is damaged", "holds en-fr", "cannot be downloaded"])
def test_a_language_is_installed_whole_or_not_at_all(installed, index, fault):
    archive = index.folder / "translate-de_en.argosmodel"
    good = archive.read_bytes()
    archive.unlink()
    if fault == "is damaged":
        archive.write_bytes(good[:5000] + bytes(50) + good[5050:])
    elif fault == "holds en-fr":
        shutil.copy(index.folder / "translate-en_fr.argosmodel", archive)
    assert fault in refusal("models", "install", "de")
    assert installed.scan() == {}
    archive.write_bytes(good)
    pbem("models", "install", "de")
    assert contents(installed.folder) == ["translate-de_en", "translate-en_de"]


def test_an_install_survives_a_cut_in_each_file_and_a_busy_server(installed, index):
    for file in index.folder.iterdir():
        index.mishaps[file.name] = ["cut"] if file.suffix == ".json" else ["cut", 503, "cut"]
    pbem("models", "install", "mild")
    assert installed.languages() == {"de", "fr"} and len(contents(installed.folder)) == 4
    assert not any(index.mishaps.values())


@pytest.mark.parametrize(("mishap", "tries", "reason"), [("cut", 5, "was cut"), (404, 1, "404")])
def test_a_finished_download_outlasts_a_failed_one(installed, index, mishap, tries, reason):
    index.mishaps["translate-de_en.argosmodel"] = [mishap] * tries
    error = refusal("models", "install", "de")
    assert reason in error and "hub-models" not in error
    pbem("models", "install", "fr")
    pbem("models", "install", "de")
    assert index.asked["translate-en_de.argosmodel"] == 1
    assert index.asked["translate-de_en.argosmodel"] == tries + 1
    assert len(contents(installed.folder)) == 4


@pytest.mark.parametrize(
    ("pair", "flaw"),
    [("en de", "random"), ("de en", "random"), ("de en", "endless"), ("en de", "mute")],
)
def test_a_package_that_babbles_is_refused_with_what_it_said(installed, index, pair, flaw):
    pack(build_package("bad", *pair.split(), flaw=flaw), index.folder)
    assert f'babbles: "{SENTENCES[0]}" became "' in refusal("models", "install", "de")
    assert contents(installed.folder) == []


@pytest.mark.parametrize("pair", [("en", "de"), ("de", "en")])
def test_a_lone_package_of_random_weights_is_refused(installed, tmp_path, pair):
    archive = pack(build_package("bad", *pair, flaw="random"), tmp_path)
    assert "babbles" in refusal("models", "install", archive)
    assert contents(installed.folder) == []


def test_one_direction_is_tried_with_the_other_that_is_installed(installed, tmp_path):
    install_tiny_models(installed.folder, ["de"])
    parrot = pack(build_package("bad", "en", "de", flaw="echo"), tmp_path)
    assert "en-de-en babbles" in refusal("models", "install", parrot)
    assert pbem("translate", "--via", "de", "Hat").endswith("Het\n")


def test_files_are_tried_together_so_that_they_can_replace_a_broken_language(installed, tmp_path):
    pairs = [("en", "de"), ("de", "en")]
    for pair in pairs:
        build_package(installed.folder, *pair, flaw="mute")
    pbem("models", "install", *(pack(build_package("good", *pair), tmp_path) for pair in pairs))
    assert pbem("translate", "--via", "de", "Hat").endswith("Het\n")


def test_a_file_replaces_older_packages_and_clears_a_killed_install(installed, tmp_path):
    build_package(installed.folder, "en", "de").rename(installed.folder / "en_de")
    (installed.folder / ".staging" / "new").mkdir(parents=True)
    newer = build_package(tmp_path / "new", "en", "de", package_version="1.9")
    (newer / "stanza").mkdir()
    pbem("models", "install", pack(newer.rename(newer.with_name("en_de-1_9")), tmp_path))
    assert contents(installed.folder) == ["translate-en_de"]
    assert installed.packages()["en", "de"].version == "1.9"


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"p/../../escaped": b"x"}, "outside its folder"),
        ({"p\\..\\..\\escaped": b"x"}, "outside its folder"),
        ({"/escaped": b"x"}, "outside its folder"),
        ({link("p/link"): b"../x"}, "is a link"),
        ({"q/metadata.json": b"{}"}, "one folder"),
        ({"p/zeros": bytes(10**7)}, "would grow"),
        ({f"p/{number}": b"" for number in range(1000)}, "far more"),
        ({"p/metadata.json": None}, "one folder with a metadata.json"),
        ({"p/metadata.json": b"{"}, "not JSON"),
        ({"p/metadata.json": b'{"from_code": "../x", "to_code": "de"}'}, "from_code"),
        ({"p/model/model.bin": None}, "model.bin cannot be read"),
        ({"p/sentencepiece.model": None}, "no sentencepiece.model or bpe.model"),
        ({"p/model/model.bin": b"\x06\0\0\0junk"}, "cannot be loaded"),
    ],
)
def test_a_bad_archive_changes_nothing(installed, tmp_path, changes, reason):
    old = build_package(installed.folder, "en", "de")
    before = {path: path.read_bytes() for path in old.rglob("*.*")}
    files = {f"p/{path.relative_to(old)}": content for path, content in before.items()} | changes
    with zipfile.ZipFile("bad.argosmodel", "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            if content is not None:
                zipped.writestr(name, content)
    assert reason in refusal("models", "install", "bad.argosmodel")
    assert {path: path.read_bytes() for path in old.rglob("*.*")} == before
    assert contents(installed.folder) == [old.name] and not list(tmp_path.rglob("escaped"))


def test_an_archive_need_not_have_a_folder(installed, tmp_path):
    archive = shutil.make_archive(tmp_path / "flat", "zip", build_package("good", "en", "de"))
    pbem("models", "install", Path(archive).rename("flat.argosmodel"))
    assert list(installed.packages()) == [("en", "de")]


def test_a_full_disk_is_noticed_first(installed, index, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    for name in ("de", index.folder / "translate-en_de.argosmodel"):
        assert "1.0 MB free" in refusal("models", "install", name)
    assert contents(installed.folder) == []


def test_two_commands_do_not_change_the_models_at_once(installed, index):
    with installing(installed):
        assert "another command" in refusal("models", "install", "de")


def test_a_broken_package_is_listed_and_can_be_removed(installed):
    (installed.folder / "[junk]").mkdir(parents=True)
    assert "[junk] is broken" in pbem("models", "list")
    pbem("models", "remove", "[junk]")
    assert contents(installed.folder) == []


def test_names_as_people_type_them():
    both = [("en", "de"), ("de", "en"), ("en", "fr"), ("fr", "en")]
    assert pairs_named([" DE,", "fr"]) == pairs_named(["en-de, de_en;en-fr,fr-en"]) == both
    assert pairs_named(["de-fr"]) == [("de", "en"), ("en", "fr")]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("models install clasic", "Did you mean classic?"),
        ("models install en", "foreign language"),
        ("models install gone.argosmodel", "no file"),
        ("models remove ..", "is not a preset"),
        ("models import ./gone --pairs de", "no folder"),
        ("models import . --pairs de", "make hub-models"),
        ("translate --via de Hello", "pbem models install en-de de-en"),
        ("translate --via german Hello", "Write it as de,fr"),
    ],
)
def test_mistakes_get_one_line(command, reason, monkeypatch):
    monkeypatch.setattr("pbem.translate.convert.find_spec", lambda _: None)
    assert reason in refusal(*command.split())


def test_source_prefixes():
    assert prefix_for("t5", ("fr", "en"), None) == "translate French to English: "
    assert prefix_for("marian", ("en", "zh"), None) == ""
    assert prefix_for("marian", ("en", "es"), ">>{target_code}<<") == ">>es<<"
    with pytest.raises(OperatorError, match="not zh"):
        prefix_for("t5", ("en", "zh"), None)


def test_translate_shows_each_hop_and_ends_with_what_is_heard(installed):
    install_tiny_models(installed.folder, ["de", "fr"])
    assert pbem("translate", "--via", "de,fr", "We pay\n[b] 1234 [/b].").splitlines() == [
        "en: We pay [b] 1234 [/b].",
        "de: Yg rca [d] 1234 [/d].",
        "fr: Nz gvp [s] 1234 [/s].",
        "Back in English, 90% survives:",
        "Wo piy [b] 1234 [/b].",
    ]
