"""Translates many requests in batches, keeping models loaded within a memory budget."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate, chain, pairwise
from pathlib import Path

from pbem.translate import text
from pbem.translate.copies import Guard
from pbem.translate.installed import InstalledModels, Package
from pbem.translate.model import Model, Sentence, Tuning
from pbem.translate.request import ENGLISH, Pair, Request, Result, TranslationError, legs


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
        messages = [_sentences(job.texts[-1], job.remaining.pop(0)) for job in jobs]
        drafts = model.translate(each for lines in messages for each in chain(*lines))
        copies = [self._copies(list(chain(*lines)), drafts, model) for lines in messages]
        retried = model.retry(
            {s: guard.forbidden(s.text) for c in copies for s, guard in c.items()}
        )
        for job, lines, copied in zip(jobs, messages, copies, strict=True):
            best = {each: drafts[each][0] for each in chain(*lines)}
            for each, guard in copied.items():
                best[each] = guard.choose(each.text, best[each], retried[each])
            job.texts.append(text.join([best[each] for each in line] for line in lines))

    def _copies(
        self, message: list[Sentence], drafts: dict[Sentence, list[str]], model: Model
    ) -> dict[Sentence, Guard]:
        """The sentences that came back in English and may not stay so, with what watches them."""
        if self._tuning.allow_copies or not message or message[0].package.source != ENGLISH:
            return {}
        guard = Guard([each.text for each in message], partial(model.is_common, message[0].package))
        copied = [each for each in message if guard.is_copy(each.text, drafts[each][0])]
        return {} if guard.may_cross(e.text for e in copied) else dict.fromkeys(copied, guard)

    def _load(self, package: Package) -> Model:
        """A model larger than the whole budget still runs, alone."""
        model = self.loaded.pop(package.weights_id, None)
        if model is None:
            room = self._budget - package.size
            while self.loaded and sum(each.size for each in self.loaded.values()) > room:
                del self.loaded[next(iter(self.loaded))]
            try:
                model = Model(package, self._tuning, self._on_progress)
            except Exception as error:  # the libraries raise many kinds for a damaged file
                raise TranslationError(
                    f"the model {'-'.join(package.pair)} in {package.folder} cannot be loaded: "
                    f"{' '.join(str(error).split()) or type(error).__name__}"
                ) from None
            self._on_progress()
        self.loaded[package.weights_id] = model
        return model


def work(
    report: Callable[..., None], folder: Path, memory_mb: int, requests: Sequence[Request]
) -> None:
    """In the child: report each position and result, and None as a sign of life between them."""
    for result in _childs_engine(report, folder, memory_mb).translate(requests):
        report(result)


@cache
def _childs_engine(on_progress: Callable[[], None], folder: Path, memory_mb: int) -> Engine:
    os.nice(10)  # when the processor runs short, the daemon comes first
    return Engine(InstalledModels(folder), memory_mb, Tuning(), on_progress)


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
