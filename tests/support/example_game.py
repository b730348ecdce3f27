"""The example game of docs/new-game.md, loaded without installing it."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "docs" / "example-game" / "pbem_bids.py"


def load_bids(source):
    spec = spec_from_file_location(f"example_{source.stem}", source)
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.Bids


Bids = load_bids(SOURCE)
