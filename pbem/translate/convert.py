"""Makes Argos packages of a T5 or Marian model from the Hugging Face hub, or from a folder."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from pbem.errors import OperatorError
from pbem.translate.request import Pair
from pbem.translate.staging import folder_name

TOKENIZER_FILES = {"t5": "spiece.model", "marian": "source.spm"}
T5_PREFIX = "translate {source} to {target}: "
T5_LANGUAGES = {"en": "English", "de": "German", "fr": "French", "ro": "Romanian"}


def convert(
    model: str, pairs: Sequence[Pair], into: Path, source_prefix: str | None, quantization: str
) -> None:
    """Make one package for each pair inside `into`. They share their files by hard links."""
    if model.startswith(("/", ".", "~")) and not Path(model).is_dir():
        raise OperatorError(f"there is no folder {model}")
    if not (find_spec("torch") and find_spec("transformers")):
        raise OperatorError(
            "importing needs PyTorch and Transformers. In pbem's checkout, run `make hub-models`, "
            "or `pip install '.[convert]'` in a separate environment and import from there."
        )
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoConfig

    with _as_operator_error(model):
        kind = AutoConfig.from_pretrained(model).model_type
    if kind not in TOKENIZER_FILES:
        raise OperatorError(f"{model} is a {kind} model. Only T5 and Marian can be imported.")
    prefixes = {pair: prefix_for(kind, pair, source_prefix) for pair in pairs}
    if len(set(prefixes.values())) < len(prefixes):
        raise OperatorError(
            f"{model} could not tell these pairs apart. Name one pair, or give --source-prefix."
        )

    shared = into / ".shared"
    with _as_operator_error(model):
        converter = TransformersConverter(model)
        converter.convert(str(shared / "model"), quantization=quantization)
        tokenizer = converter.get_model_file(TOKENIZER_FILES[kind])
    shutil.copyfile(tokenizer, shared / "sentencepiece.model")
    # These models expect </s> after the input, and Argos's tokenizers do not add it.
    config = shared / "model" / "config.json"
    config.write_text(json.dumps(json.loads(config.read_bytes()) | {"add_source_eos": True}))
    # By the hash, packages still share a model after a copy has broken their links.
    with (shared / "model" / "model.bin").open("rb") as weights:
        weights_id = hashlib.file_digest(weights, "sha256").hexdigest()
    for (source, target), prefix in prefixes.items():
        package = into / folder_name((source, target))
        shutil.copytree(shared, package, copy_function=os.link)
        metadata = {
            "package_version": "1.0",
            "argos_version": "1.9.0",
            "from_code": source,
            "from_name": T5_LANGUAGES.get(source, source),
            "to_code": target,
            "to_name": T5_LANGUAGES.get(target, target),
            "source_prefix": prefix,
            "imported_from": Path(model).resolve().name if Path(model).is_dir() else model,
            "weights_id": weights_id,
        }
        (package / "metadata.json").write_text(json.dumps(metadata, indent=2) + "\n")


def prefix_for(kind: str, pair: Pair, template: str | None) -> str:
    if template is None:
        template = T5_PREFIX if kind == "t5" else ""
    for side, code in zip(("source", "target"), pair, strict=True):
        if f"{{{side}}}" in template and code not in T5_LANGUAGES:
            raise OperatorError(
                f"T5 translates {', '.join(T5_LANGUAGES)}, and not {code}. "
                "If this model does, spell out its instruction with --source-prefix."
            )
        template = template.replace(f"{{{side}}}", T5_LANGUAGES.get(code, code))
        template = template.replace(f"{{{side}_code}}", code)
    return template


@contextmanager
def _as_operator_error(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, Transformers and CTranslate2 share no base class
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise OperatorError(f"{model} cannot be imported: {reason}") from None
