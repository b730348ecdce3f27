"""`pbem models import` on a Marian model, in the environment that has PyTorch."""

import json
import os
import subprocess

import pytest

from pbem.translate.engine import Engine
from pbem.translate.installed import InstalledModels
from pbem.translate.model import Tuning
from pbem.translate.request import Request
from tests.support.neural import CONVERTER

pytestmark = pytest.mark.real

# A small Marian model, laid out as Helsinki-NLP's are, that has learnt four translations by heart.
TEACH = """
import json, sys, pathlib, sentencepiece, torch, transformers as t
folder, lessons = pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])
pieces = {"</s>": 0, "<unk>": 0, ">>de<<": 0, ">>fr<<": 0}
for side, texts in (("source", [k[7:] for k in lessons]), ("target", list(lessons.values()))):
    with open(folder / f"{side}.spm", "wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts), model_writer=file, model_type="char", minloglevel=2)
    encode = sentencepiece.SentencePieceProcessor(str(folder / f"{side}.spm")).encode
    pieces |= dict.fromkeys(sum(encode(texts, out_type=str), []))
vocabulary = {piece: number for number, piece in enumerate([*pieces, "<pad>"])}
(folder / "vocab.json").write_text(json.dumps(vocabulary))
files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
tokenizer, pad = t.MarianTokenizer(*files), len(pieces)
torch.manual_seed(1)
torch.set_num_threads(1)
sizes = {f"{side}_{key}": size for side in ("encoder", "decoder")
         for key, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))}
model = t.MarianMTModel(t.MarianConfig(
    vocab_size=pad + 1, decoder_vocab_size=pad + 1, d_model=32, pad_token_id=pad, eos_token_id=0,
    decoder_start_token_id=pad, dropout=0.0, scale_embedding=True, **sizes))
batch = tokenizer(list(lessons), text_target=list(lessons.values()), padding=True,
                  return_tensors="pt")
batch["labels"][batch["labels"] == pad] = -100
optimizer = torch.optim.Adam(model.parameters(), 0.005)
for _ in range(400):
    optimizer.zero_grad()
    model(**batch).loss.backward()
    optimizer.step()
    model.get_input_embeddings().weight.data[pad] = 0
model.save_pretrained(folder)
tokenizer.save_pretrained(folder)
"""
LESSONS = {
    ">>de<< good morning": "guten Tag",
    ">>de<< wood": "Holz",
    ">>fr<< good morning": "bonjour",
    ">>fr<< wood": "du bois",
}


def test_a_marian_model_is_imported_from_a_folder(tmp_path):
    (marian := tmp_path / "marian").mkdir()
    installed = InstalledModels(tmp_path / "models")
    subprocess.run([CONVERTER, "-c", TEACH, marian, json.dumps(LESSONS)], check=True)

    def import_it(*options):
        command = [CONVERTER, "-m", "pbem", "models", "import", marian, "--pairs", "en-de,en-fr"]
        environment = os.environ | {"PBEM_MODELS_DIR": str(installed.folder)}
        return subprocess.run([*command, *options], env=environment, capture_output=True, text=True)

    assert "could not tell these pairs apart" in import_it().stderr
    assert not list(installed.folder.iterdir())

    # Sums in int8 differ by processor, and so small a model cannot bear it.
    done = import_it("--source-prefix", ">>{target_code}<<", "--quantization", "float32")
    assert done.returncode == 0, done.stderr
    engine = Engine(installed, 100, Tuning())
    results = dict(engine.translate([Request(key[7:], ("en", key[2:4])) for key in LESSONS]))
    assert [results[number] for number in range(4)] == [[said] for said in LESSONS.values()]
    assert len(engine.loaded) == 1
