"""Each package imports only what docs/architecture.md says that it knows about."""

import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "pbem"
ANYONES = {"errors", "resources", "files", "durations", "faults"}
KNOWS = {
    "kit": set(),
    "games": {"kit"},
    "mail": set(),
    "translate": {"kit"},
    "store": set(),
    "referee": {"kit", "mail", "store"},
    "operate": {"config", "kit", "mail", "referee", "store", "translate"},
}


@pytest.mark.parametrize("package", KNOWS)
def test_imports(package):
    text = "\n".join(path.read_text() for path in (SOURCE / package).rglob("*.py"))
    imported = set(re.findall(r"^\s*(?:from|import) pbem\.(\w+)", text, re.MULTILINE))
    assert imported - ANYONES == {package} | KNOWS[package]
