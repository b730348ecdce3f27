"""One set of weights in memory, driven through CTranslate2 with Argos's tokenizers."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
from argostranslate.tokenizer import BPETokenizer, SentencePieceTokenizer

from pbem.translate.installed import Package
from pbem.translate.request import ENGLISH
from pbem.translate.text import LOST, clean_output, has_words, with_full_stop
from pbem.translate.tuning import Tuning

_LANGUAGE_TOKEN = re.compile(r">>\w+<<")  # how a Marian model is told which language to write


class Sentence(NamedTuple):
    package: Package
    text: str


class _Encoded(NamedTuple):
    sentence: Sentence
    tokens: list[str]
    max_output_tokens: int


class Model:
    """It serves every package with the same `weights_id`, even within one batch."""

    def __init__(self, package: Package, tuning: Tuning) -> None:
        self.size = package.size
        self._tuning = tuning
        self._tokenizers: dict[object, Any] = {}
        self._tokenizer(package).encode("A broken tokenizer fails here, as a broken model does.")
        self._source_vocabulary, self._target_vocabulary = _vocabularies(package.folder / "model")
        self._translator = ctranslate2.Translator(
            str(package.folder / "model"),
            intra_threads=tuning.threads,
            compute_type=tuning.compute_type,
        )

    def translate(
        self,
        sentences: Iterable[Sentence],
        on_progress: Callable[[], None],
        forbidden: Collection[str] = (),
    ) -> dict[Sentence, str]:
        outputs = dict.fromkeys(sentences, LOST)
        encoded = [each for sentence in outputs if (each := self._encode(sentence))]
        for beam, batch in _batches(encoded, self._tuning):
            prefixes = [_target_prefix(each.sentence.package) for each in batch]
            spellings = map(self._tokenizer(batch[0].sentence.package).encode, forbidden)
            results = self._translator.translate_batch(
                [each.tokens for each in batch],
                target_prefix=prefixes if any(prefixes) else None,
                beam_size=beam,
                length_penalty=self._tuning.length_penalty,
                replace_unknowns=self._tuning.allow_copies,
                disable_unk=not self._tuning.allow_copies,
                suppress_sequences=[
                    each for each in spellings if self._target_vocabulary.issuperset(each)
                ],
                max_decoding_length=max(each.max_output_tokens for each in batch) + 1,
            )
            for each, prefix, result in zip(batch, prefixes, results, strict=True):
                tokens, limit = result.hypotheses[0], each.max_output_tokens
                output = self._tokenizer(each.sentence.package).decode(tokens[len(prefix) : limit])
                output = clean_output(output, finished=len(tokens) <= limit)
                package, source = each.sentence
                outputs[each.sentence] = with_full_stop(source, output, package.target)
            on_progress()
        return outputs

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
        by_language = package.tokenizer.name == "bpe.model"
        key = package.pair if by_language else None
        if key not in self._tokenizers:
            self._tokenizers[key] = (
                BPETokenizer(package.tokenizer, *package.pair)
                if by_language
                else SentencePieceTokenizer(package.tokenizer)
            )
        return self._tokenizers[key]


def _target_prefix(package: Package) -> list[str]:
    return [package.target_prefix] if package.target_prefix else []


def _batches(encoded: list[_Encoded], tuning: Tuning) -> Iterator[tuple[int, list[_Encoded]]]:
    """Each batch with its beam. Similar lengths go together, as all are padded to the longest."""
    encoded = sorted(encoded, key=lambda each: -len(each.tokens))
    for beam, to_english in ((tuning.beam_out, False), (tuning.beam_back, True)):
        waiting = [e for e in encoded if (e.sentence.package.target == ENGLISH) == to_english]
        while waiting:
            size = max(1, tuning.batch_tokens // len(waiting[0].tokens))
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
