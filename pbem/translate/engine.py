"""Takes many requests along their paths together, keeping models loaded within a budget."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from pbem.translate import text
from pbem.translate.model import Model, Sentence
from pbem.translate.request import ENGLISH, Pair, Request, Result, TranslationError, legs, route
from pbem.translate.shelf import Package, Shelf
from pbem.translate.tuning import Tuning


@dataclass
class _Journey:
    number: int
    path: Sequence[str]
    ahead: list[Package]
    texts: list[str]  # the original, then one after each model

    def result(self) -> list[str]:
        """The texts at the stops that were asked for, without the pivots."""
        stops = accumulate(len(legs(*hop)) for hop in pairwise(self.path))
        return [self.texts[stop] for stop in stops]


class Engine:
    """It works in the caller's process. The daemon reaches it through a `Desk`."""

    def __init__(
        self,
        shelf: Shelf,
        memory_mb: int,
        tuning: Tuning,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self._shelf = shelf
        self._budget = memory_mb * 2**20
        self._tuning = tuning
        self._on_progress = on_progress
        self.loaded: dict[str, Model] = {}  # by weights_id, least recently used first

    def translate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Result]]:
        """Each request's position and result, as soon as it is known."""
        packages = self._shelf.packages()
        journeys = []
        for number, request in enumerate(requests):
            try:
                ahead = _plan(request.path, packages)
                journeys.append(_Journey(number, request.path, ahead, [request.text]))
            except TranslationError as error:
                yield number, error
        while journeys:
            # The longest way goes first, so that shorter ones are picked up as it passes them.
            package = max(journeys, key=lambda journey: len(journey.ahead)).ahead[0]
            together = [j for j in journeys if j.ahead[0].weights_id == package.weights_id]
            try:
                self._advance(together, self._load(package))
            except TranslationError as error:
                for journey in together:
                    journey.ahead.clear()
                    yield journey.number, error
            else:
                yield from ((each.number, each.result()) for each in together if not each.ahead)
            journeys = [journey for journey in journeys if journey.ahead]

    def _advance(self, journeys: list[_Journey], model: Model) -> None:
        for journey, said in zip(journeys, self._say(journeys, model), strict=True):
            # Some models hand a short message back in English. Ask again, without its words.
            insist = journey.ahead[0].source == ENGLISH and not self._tuning.allow_copies
            if insist and (echoed := text.echoed_words(journey.texts[-1], said)):
                [said] = self._say([journey], model, forbidden=echoed)
            journey.texts.append(said)
            del journey.ahead[0]

    def _say(
        self, journeys: list[_Journey], model: Model, forbidden: Collection[str] = ()
    ) -> list[str]:
        messages = [_sentences(each.texts[-1], each.ahead[0]) for each in journeys]
        sentences = (sentence for lines in messages for line in lines for sentence in line)
        answers = model.translate(sentences, self._on_progress, forbidden)
        return [text.join([answers[each] for each in line] for line in lines) for lines in messages]

    def _load(self, package: Package) -> Model:
        """A model larger than the whole budget still runs, alone."""
        model = self.loaded.pop(package.weights_id, None)
        if model is None:
            while self.loaded and self._used() + package.size > self._budget:
                del self.loaded[next(iter(self.loaded))]
            try:
                model = Model(package, self._tuning)
            except Exception as error:  # the libraries raise many kinds for a damaged file
                raise TranslationError(
                    f"the model {'-'.join(package.pair)} in {package.folder} cannot be loaded: "
                    f"{' '.join(str(error).split()) or type(error).__name__}"
                ) from None
            self._on_progress()
        self.loaded[package.weights_id] = model
        return model

    def _used(self) -> int:
        return sum(model.size for model in self.loaded.values())


def _plan(path: Sequence[str], packages: dict[Pair, Package]) -> list[Package]:
    pairs = route(path)
    if not pairs:
        raise TranslationError("a path needs two different languages")
    if missing := dict.fromkeys("-".join(pair) for pair in pairs if pair not in packages):
        raise TranslationError(
            f"no model is installed for {', '.join(missing)}. "
            f"Run: pbem models install {' '.join(missing)}"
        )
    return [packages[pair] for pair in pairs]


def _sentences(message: str, package: Package) -> list[list[Sentence]]:
    lines = text.split(message, package.source)
    return [[Sentence(package, sentence) for sentence in line] for line in lines]
