"""Where `templates/` and `data/` are: inside the package in a wheel, beside it in a checkout."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"
DATA = _ROOT / "data"


@cache
def read_toml(name: str) -> dict[str, Any]:
    """A file in `data/`. All callers share the result, so none may change it."""
    return tomllib.loads((DATA / name).read_text("utf-8"))
