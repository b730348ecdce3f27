"""The example game of docs/new-game.md, loaded without installing it."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "docs" / "example-game" / "pbem_bids.py"

_spec = spec_from_file_location("example_bids", SOURCE)
_module = sys.modules[_spec.name] = module_from_spec(_spec)
_spec.loader.exec_module(_module)

Bids = _module.Bids
