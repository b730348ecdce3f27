"""One set of weights in memory, driven through CTranslate2 with Argos's tokenizers."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
from argostranslate.tokenizer import BPETokenizer, SentencePieceTokenizer

from pbem.translate.installed import Package
from pbem.translate.request import ENGLISH
from pbem.translate.text import LOST, clean_output, has_words, with_full_stop

_LANGUAGE_TOKEN = re.compile(r">>\w+<<")  # how a Marian model is told which language to write
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, slots=True)
class Tuning:
    """`python -m benchmarks.translation_tuning` compares the choices."""

    # A wide beam keeps more meaning on the way out of English, and adds little on the way back.
    beam_out: int = 2
    beam_back: int = 1
    beam_retry: int = 4
    length_penalty: float = 0.5  # with more, a model runs on after a short sentence
    batch_tokens: int = 512
    allow_copies: bool = False  # let unknown words, or a whole message, through untranslated
    threads: int = min(_CORES, 4)  # each works on a batch of its own


class Sentence(NamedTuple):
    package: Package
    text: str


class _Encoded(NamedTuple):
    sentence: Sentence
    tokens: list[str]
    max_output_tokens: int


_Running = Iterator[tuple[_Encoded, Any]]  # a batch's sentences, each with its future result


class Model:
    """It serves every package with the same `weights_id`, even within one batch."""

    def __init__(self, package: Package, tuning: Tuning, on_progress: Callable[[], None]) -> None:
        self.size = package.size
        self._tuning = tuning
        self._on_progress = on_progress
        self._tokenizers: dict[Path, Any] = {}
        self._tokenizer(package).encode("A broken tokenizer fails here, as a broken model does.")
        self._source_vocabulary, self._target_vocabulary = _vocabularies(package.folder / "model")
        self._translator = ctranslate2.Translator(
            str(package.folder / "model"),
            inter_threads=tuning.threads,
            intra_threads=1,  # threads that share one batch spend longer waiting than working
            max_queued_batches=-1,
            compute_type="default",  # quantising on loading makes some Argos packages babble
        )

    def translate(self, sentences: Iterable[Sentence]) -> dict[Sentence, list[str]]:
        """For each sentence its translations, the likeliest first."""
        outputs = {sentence: [LOST] for sentence in sentences}
        encoded = [each for sentence in outputs if (each := self._encode(sentence))]
        return outputs | self._finish([self._start(*b) for b in _batches(encoded, self._tuning)])

    def retry(self, forbidden: Mapping[Sentence, Iterable[str]]) -> dict[Sentence, list[str]]:
        """Translate each sentence without its words. A batch would forbid them to all of it."""
        encoded = filter(None, map(self._encode, forbidden))
        beam = self._tuning.beam_retry
        return self._finish([self._start(beam, [e], forbidden[e.sentence]) for e in encoded])

    def is_common(self, package: Package, word: str) -> bool:
        """A tokenizer keeps the words that it has seen most often in one piece."""
        return sum(map(has_words, self._tokenizer(package).encode(word))) == 1

    def _start(self, beam: int, batch: list[_Encoded], forbidden: Iterable[str] = ()) -> _Running:
        prefixes = [_target_prefix(each.sentence.package) for each in batch]
        mark, joint = ("", "@@") if _is_bpe(batch[0].sentence.package) else ("▁", "")
        forms = {mark + form for word in forbidden for form in (word, word.capitalize())}
        results = self._translator.translate_batch(
            [each.tokens for each in batch],
            target_prefix=prefixes if any(prefixes) else None,
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=self._tuning.length_penalty,
            replace_unknowns=self._tuning.allow_copies,
            disable_unk=not self._tuning.allow_copies,
            suppress_sequences=[each for form in forms for each in self._spellings(form, joint)],
            max_decoding_length=max(each.max_output_tokens for each in batch) + 1,
            asynchronous=True,
        )
        return zip(batch, results, strict=True)

    def _finish(self, batches: list[_Running]) -> dict[Sentence, list[str]]:
        outputs = {}
        for batch in batches:
            for each, pending in batch:
                hypotheses = pending.result().hypotheses
                outputs[each.sentence] = [self._decode(each, tokens) for tokens in hypotheses]
            self._on_progress()
        return outputs

    def _spellings(self, word: str, joint: str) -> Iterator[list[str]]:
        """Every way for the model to write a word. The package's tokenizer is only for reading."""
        if word in self._target_vocabulary:
            yield [word]
        for cut in range(1, len(word)):
            if (piece := word[:cut] + joint) in self._target_vocabulary:
                yield from ([piece, *rest] for rest in self._spellings(word[cut:], joint))

    def _decode(self, encoded: _Encoded, tokens: list[str]) -> str:
        (package, source), limit = encoded.sentence, encoded.max_output_tokens
        output = self._tokenizer(package).decode(tokens[len(_target_prefix(package)) : limit])
        # BPE's mark of an unfinished word stays on the last one, and wherever no word follows.
        output = clean_output(output.replace("@@", ""), finished=len(tokens) <= limit)
        return with_full_stop(source, output, package.target)

    def _encode(self, sentence: Sentence) -> _Encoded | None:
        """None if the model knows no letter or digit of it, and could only make something up."""
        encode = self._tokenizer(sentence.package).encode
        known = [token for token in encode(sentence.text) if token in self._source_vocabulary]
        if not has_words("".join(known)):
            return None
        prefix = sentence.package.source_prefix.strip()
        start = [prefix] if _LANGUAGE_TOKEN.fullmatch(prefix) else encode(prefix) if prefix else []
        return _Encoded(sentence, start + known, max_output_tokens=5 * len(known) // 2 + 10)

    def _tokenizer(self, package: Package) -> Any:
        if (file := package.tokenizer) not in self._tokenizers:
            is_bpe = _is_bpe(package)
            new = BPETokenizer(file, *package.pair) if is_bpe else SentencePieceTokenizer(file)
            self._tokenizers[file] = new
        return self._tokenizers[file]


def _is_bpe(package: Package) -> bool:
    return package.tokenizer.name == "bpe.model"


def _target_prefix(package: Package) -> list[str]:
    return [package.target_prefix] if package.target_prefix else []


def _batches(encoded: list[_Encoded], tuning: Tuning) -> Iterator[tuple[int, list[_Encoded]]]:
    """Each batch with its beam. Similar lengths go together, as all are padded to the longest."""
    encoded = sorted(encoded, key=lambda each: -len(each.tokens))
    for beam, to_english in ((tuning.beam_out, False), (tuning.beam_back, True)):
        waiting = [e for e in encoded if (e.sentence.package.target == ENGLISH) == to_english]
        share = math.ceil(len(waiting) / tuning.threads)
        while waiting:
            size = max(1, min(share, tuning.batch_tokens // len(waiting[0].tokens)))
            yield beam, waiting[:size]
            del waiting[:size]


def _vocabularies(folder: Path) -> tuple[frozenset[str], frozenset[str]]:
    """The tokens that the model can read, and those that it can write."""
    if shared := _vocabulary(folder, "shared"):
        return shared, shared
    return _vocabulary(folder, "source"), _vocabulary(folder, "target")


def _vocabulary(folder: Path, side: str) -> frozenset[str]:
    if (file := folder / f"{side}_vocabulary.json").exists():
        return frozenset(json.loads(file.read_bytes()))
    if (file := file.with_suffix(".txt")).exists():  # as early packages have it
        return frozenset(re.split(r"\r?\n", file.read_bytes().decode(errors="replace")))
    return frozenset()
