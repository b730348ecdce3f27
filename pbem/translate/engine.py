"""Translates many requests in batches, keeping models loaded within a memory budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from pbem.translate import copies, text
from pbem.translate.installed import InstalledModels, Package
from pbem.translate.model import Model, Sentence
from pbem.translate.request import ENGLISH, Pair, Request, Result, TranslationError, legs
from pbem.translate.tuning import Tuning


@dataclass
class _Job:
    number: int
    path: Sequence[str]
    remaining: list[Package]
    texts: list[str]  # the original, then one after each model

    def result(self) -> list[str]:
        """The texts in the languages that were asked for, without the pivots."""
        stops = accumulate(len(legs(*hop)) for hop in pairwise(self.path))
        return [self.texts[stop] for stop in stops]


class Engine:
    """It works in the caller's process. The daemon reaches it through a `TranslatorProcess`."""

    def __init__(
        self,
        installed: InstalledModels,
        memory_mb: int,
        tuning: Tuning,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        self._installed = installed
        self._budget = memory_mb * 2**20
        self._tuning = tuning
        self._on_progress = on_progress
        self.loaded: dict[str, Model] = {}  # by weights_id, least recently used first

    def translate(self, requests: Sequence[Request]) -> Iterator[tuple[int, Result]]:
        """Each request's position and result, as soon as it is known."""
        packages = self._installed.packages()
        jobs = []
        for number, request in enumerate(requests):
            try:
                remaining = _plan(request.path, packages)
                jobs.append(_Job(number, request.path, remaining, [request.text]))
            except TranslationError as error:
                yield number, error
        while jobs:
            # The longest route goes first, so that shorter ones can join its batches.
            package = max(jobs, key=lambda job: len(job.remaining)).remaining[0]
            batch = [j for j in jobs if j.remaining[0].weights_id == package.weights_id]
            try:
                self._advance(batch, self._load(package))
            except TranslationError as error:
                for job in batch:
                    job.remaining.clear()
                    yield job.number, error
            else:
                yield from ((each.number, each.result()) for each in batch if not each.remaining)
            jobs = [job for job in jobs if job.remaining]

    def _advance(self, jobs: list[_Job], model: Model) -> None:
        messages = [_sentences(each.texts[-1], each.remaining[0]) for each in jobs]
        sentences = (sentence for lines in messages for line in lines for sentence in line)
        outputs = model.translate(sentences, self._on_progress)
        for job, lines in zip(jobs, messages, strict=True):
            own = {sentence: outputs[sentence] for line in lines for sentence in line}
            checks_copies = job.remaining.pop(0).source == ENGLISH and not self._tuning.allow_copies
            if checks_copies and not copies.may_cross_as_it_is(job.texts[-1]):
                own |= self._retry_copies(own, model)
            job.texts.append(text.join([own[each] for each in line] for line in lines))

    def _retry_copies(self, outputs: dict[Sentence, str], model: Model) -> dict[Sentence, str]:
        """What came back in English is tried again without its words, and else is lost."""
        copied = [each for each, output in outputs.items() if copies.is_copy(each.text, output)]
        forbidden = {word for each in copied for word in copies.spellings(each.text)}
        return {
            sentence: text.LOST if copies.is_copy(sentence.text, output) else output
            for sentence, output in model.translate(copied, self._on_progress, forbidden).items()
        }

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
    pairs = [leg for hop in pairwise(path) for leg in legs(*hop)]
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
