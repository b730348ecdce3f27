"""The baseline: Argos's own translator at its stock settings, and offers to give it."""

import os
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import mock

from sentencex import segment

from benchmarks.chrf import chrf
from pbem.translate.installed import InstalledModels, Package
from pbem.translate.model import Tuning
from pbem.translate.request import Pair, legs

# Our engine at Argos's settings.
STOCK = Tuning(
    beam_out=4, beam_back=4, length_penalty=0.2, batch_tokens=32, threads=1, allow_copies=True
)

# No sentence occurs twice, since the engine would translate it only once.
OFFERS = (
    "We can pay four dollars for each load of timber. That is more than your neighbours offered.",
    "My government wants a quick agreement. Please answer before the end of the week.",
    "Your last price was an insult to our workers. We expect a serious proposal this time.",
    "The harvest was poor and the treasury is empty. Three dollars is all that we have.",
    "I will lose my job if these talks fail. Help me, and I will remember your kindness.",
    "There is a small gift for you in the red envelope. Nobody at home needs to know about it.",
    "Our forests produce the best wood in the world. Such quality cannot be sold cheaply.",
    "Another buyer arrives tomorrow morning. This is your last chance to sign the contract.",
    "I do not trust the man who translates for you. Listen to the numbers and ignore his words.",
    "Let us meet in the middle at five dollars. Both countries can call that a victory.",
    "The ships are already waiting in the harbour. Every day of delay costs us money.",
    "Our president has approved this offer herself. She will not accept any further changes.",
    "You seem to have misunderstood my last letter. We want to buy more, but at a lower price.",
    "Winter is coming and our people need houses. We are ready to raise our offer a little.",
    "The market will fall sharply next month. A wise seller would take the money today.",
    "Our nations have been friends for a century. It would be a shame to quarrel over one dollar.",
    "I have read your proposal with great interest. Sadly, the minister refuses to discuss it.",
    "We will pay for the transport ourselves. In return we ask for a modest discount.",
    "Somebody in this room is taking bribes. I hope for your sake that it is not you.",
    "Six dollars is a fair price for both sides. Say yes, and we can all go to dinner.",
    "The newspapers are watching these negotiations. I cannot go home with empty hands.",
    "Half of the last delivery was rotten. You should take that into account.",
    "Our factory will close without new supplies. Tell me honestly what you need.",
    "Thank you for your patience during the talks. Here is the final offer of my country.",
)


class StockArgos:
    """One message at a time, as Argos does it. A model loads at its first use, so warm it up."""

    def __init__(self, folder: Path) -> None:
        self._packages = InstalledModels(folder).packages()
        self._translations: dict[Pair, Any] = {}

    def translate(self, text: str, path: Sequence[str]) -> list[str]:
        """One text for each language of the path after the first, as the engine gives."""
        texts = []
        for hop in pairwise(path):
            for pair in legs(*hop):
                if pair not in self._translations:
                    self._translations[pair] = _translation(self._packages[pair])
                text = self._translations[pair].translate(text)
            texts.append(text)
        return texts


def survival(heard: Sequence[str], originals: Sequence[str]) -> float:
    """The mean chrF of what was heard against what was said."""
    return fmean(chrf(*texts) for texts in zip(heard, originals, strict=True))


def _translation(package: Package) -> Any:
    def split_sentences(text: str) -> list[str]:
        sentences = [each.strip() for each in segment(package.source, text) if each.strip()]
        return [package.source_prefix + sentence for sentence in sentences]

    argos = _argos()
    # Argos's splitter downloads a model, and Argos knows nothing of source_prefix.
    splitter = SimpleNamespace(split_sentences=split_sentences)
    with mock.patch.object(argos, "MiniSBDSentencizer", lambda _: splitter):
        return argos.PackageTranslation(None, None, argos.Package(package.folder))


@cache
def _argos() -> ModuleType:
    """Argos without minisbd, this machine's Argos settings, or folders in the home directory."""
    absent: Any = SimpleNamespace(SBDetect=None, models=SimpleNamespace())
    sys.modules.setdefault("minisbd", absent)
    with tempfile.TemporaryDirectory() as home:
        plain = {key: value for key, value in os.environ.items() if not key.startswith("ARGOS_")}
        plain |= {f"XDG_{kind}_HOME": home for kind in ("DATA", "CONFIG", "CACHE")}
        with mock.patch.dict(os.environ, plain, clear=True):
            from argostranslate import translate
    module: ModuleType = translate
    return module
