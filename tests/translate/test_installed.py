import json
import os
import subprocess
import sys

import pytest

from pbem.translate.installed import InstalledModels
from tests.support.tiny_models import build_package, install_tiny_models


def test_a_language_counts_once_it_goes_both_ways(tmp_path):
    installed = InstalledModels(tmp_path / "models")
    assert installed.languages() == frozenset()
    build_package(installed.folder, "en", "de")
    build_package(installed.folder, "fr", "en")
    assert installed.languages() == frozenset()
    build_package(installed.folder, "de", "en")
    assert installed.languages() == {"de"}


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("metadata.json", None),
        ("metadata.json", b"\xff{"),
        ("metadata.json", b"[]"),
        ("metadata.json", b'{"from_code": "en", "to_code": ["fr"]}'),
        ("metadata.json", b'{"from_code": "en", "to_code": "fr", "type": "sbd"}'),
        ("model/model.bin", None),
        ("model/model.bin", b""),
        ("sentencepiece.model", None),
    ],
)
def test_a_broken_package_hides_only_itself(tmp_path, file, content):
    install_tiny_models(tmp_path, ["de", "fr"])
    (tmp_path / "notes.txt").write_text("not a package")
    path = tmp_path / "translate-en_fr" / file
    path.unlink() if content is None else path.write_bytes(content)
    assert InstalledModels(tmp_path).languages() == {"de"}


def test_the_newest_version_of_a_pair_wins(tmp_path):
    for name, version in (("a", "1.9"), ("b", "1.10"), ("c", "1.2")):
        build_package(tmp_path, "en", "de", package_version=version).rename(tmp_path / name)
    assert InstalledModels(tmp_path).packages()["en", "de"].version == "1.10"


def in_new_home(home, code, **variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "ARGOS_"))}
    environment = inherited | {"HOME": str(home)} | variables
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


@pytest.mark.parametrize("way", ["default", "XDG_DATA_HOME", "ARGOS_PACKAGES_DIR", "file"])
def test_the_default_folder_is_argos_own(tmp_path, way):
    if way == "file":
        (config := tmp_path / ".config" / "argos-translate").mkdir(parents=True)
        (config / "settings.json").write_text(json.dumps({"ARGOS_PACKAGES_DIR": f"{tmp_path}/x"}))
    code = (
        "from pbem.translate.installed import InstalledModels; from argostranslate import settings;"
        "print(InstalledModels(None).folder == settings.package_data_dir)"
    )
    assert in_new_home(tmp_path, code, **{way: f"{tmp_path}/y"}) == "True"


def test_the_daemon_imports_no_model_library_and_writes_nothing_at_home(models, tmp_path):
    code = f"""
import sys, pathlib
from pbem.translate.process import TranslatorProcess
from pbem.translate.request import Request
from pbem.translate.installed import InstalledModels
folder = pathlib.Path({str(models)!r})
results = TranslatorProcess(folder, 9).translate([Request("a", ("en", "de"))])
print(len(InstalledModels(folder).languages()), results)
print({{"ctranslate2", "numpy", "argostranslate", "sentencex"}} & set(sys.modules))
"""
    assert in_new_home(tmp_path, code) == "4 [['c']]\nset()"
    assert not list(tmp_path.iterdir())
