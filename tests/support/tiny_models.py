"""Tiny real CTranslate2 packages in the Argos format, and an index on loopback that serves them.

The transformer's weights are set so that step n attends to letter n and repeats it. Each package's
target vocabulary then makes a cipher of that. The way back to English undoes the cipher but moves
each vowel on by one, so "We pay 4 dollars." is heard as "Wi pey 4 dullers." (see `heard`).
"""

import io
import json
import shutil
import string
import tempfile
import threading
from contextlib import contextmanager
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LANGUAGES = ("de", "fr", "zh", "ja")
LETTERS = string.ascii_letters
OTHERS = string.digits + string.punctuation.replace("_", "") + "▁"
SPECIAL = ["<unk>", "<s>", "</s>", "<to>"]
VOWELS = str.maketrans("aeiouAEIOU", "eiouaEIOUA")
WEIGHT_FLAWS = ("endless", "random")
WIDTH, POSITIONS = 32, 1024


def heard(text, trips=1):
    """What plain text becomes on a chain of `trips` languages."""
    for _ in range(trips):
        text = text.translate(VOWELS)
    return text


def alphabet(language):
    if language == "en":
        return LETTERS
    if first := {"zh": 0x4E10, "ja": 0x30A1}.get(language):
        return "".join(chr(first + n) for n in range(len(LETTERS)))
    shift = 1 + sum(map(ord, language)) % 25
    cases = (string.ascii_lowercase, string.ascii_uppercase)
    return "".join(case[shift:] + case[:shift] for case in cases)


def install_tiny_models(folder, languages=LANGUAGES):
    for language in languages:
        build_package(folder, "en", language)
        build_package(folder, language, "en")
    return Path(folder)


def build_package(folder, source, target, *, flaw=None, bpe=False, old=False, **metadata):
    """`flaw` is "mute", "echo", "endless" or "random". `old` keeps vocabularies as text."""
    package = Path(folder) / f"translate-{source}_{target}"
    (package / "model").mkdir(parents=True, exist_ok=True)
    skip = 1 if "target_prefix" in metadata else 0
    for name, content in _weights(flaw if flaw in WEIGHT_FLAWS else None, skip, bpe).items():
        (package / "model" / name).write_bytes(content)
    written = heard(LETTERS) if target == "en" else alphabet("en" if flaw == "echo" else target)
    vocabularies = {"source": _tokens(alphabet(source), bpe), "target": _tokens(written, bpe)}
    if flaw == "mute":
        vocabularies["target"][len(SPECIAL) :] = ["▁"] * (len(_tokens(written, bpe)) - len(SPECIAL))
    for side, tokens in vocabularies.items():
        file = package / "model" / f"{side}_vocabulary.{'txt' if old else 'json'}"
        file.write_text("\n".join(tokens) + "\n" if old else json.dumps(tokens), encoding="utf-8")
    if bpe:
        (package / "bpe.model").write_text("#version: 0.2\n§ §\n", encoding="utf-8")
    else:
        (package / "sentencepiece.model").write_bytes(_sentencepiece())
    codes = {"from_code": source, "from_name": source, "to_code": target, "to_name": target}
    described = {"package_version": "1.0", "argos_version": "1.9.0", **codes, **metadata}
    (package / "metadata.json").write_text(json.dumps(described))
    return package


def pack(package, folder):
    """Zip a package's folder into an .argosmodel in `folder`."""
    made = shutil.make_archive(
        str(Path(folder) / package.name), "zip", package.parent, package.name
    )
    return Path(made).rename(Path(made).with_suffix(".argosmodel"))


@contextmanager
def tiny_index(folder, languages=LANGUAGES, mishap=lambda name: None):
    """Serve `folder` with an index.json and its archives. Yields the value for `models_index`.

    `mishap` is asked about each file that is requested, and may give "cut" or an HTTP status.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder))
    server.mishap = mishap
    url = f"http://127.0.0.1:{server.server_port}/"
    with tempfile.TemporaryDirectory() as scratch:
        entries = [
            json.loads((package / "metadata.json").read_text())
            | {"links": [url + pack(package, folder).name]}
            for package in sorted(install_tiny_models(scratch, languages).iterdir())
        ]
    (folder / "index.json").write_text(json.dumps(entries))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield url + "index.json"
    finally:
        server.shutdown()
        server.server_close()


class _QuietHandler(SimpleHTTPRequestHandler):
    def do_GET(self):
        match self.server.mishap(self.path.lstrip("/")):
            case "cut":
                with self.send_head() as file:
                    self.wfile.write(file.read()[:-100])
            case None:
                super().do_GET()
            case status:
                self.send_error(status)

    def log_message(self, *_):
        pass


def _tokens(letters, bpe):
    characters = list(letters + OTHERS)
    return SPECIAL + characters + [f"{each}@@" for each in characters if bpe]


@cache
def _sentencepiece():
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([LETTERS + OTHERS + alphabet("zh") + alphabet("ja")]),
        model_writer=model,
        model_type="char",
        character_coverage=1.0,
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


@cache
def _weights(flaw, skip, bpe):
    """The first half of each vector names a token, and the second half a position."""
    import numpy as np
    from ctranslate2.specs import TransformerSpec

    random = np.random.default_rng(1)
    tokens, endless = _tokens(LETTERS, bpe), flaw == "endless"

    def codes(count):
        rows = random.normal(size=(count, WIDTH))
        rows -= rows.mean(axis=1, keepdims=True)  # so that layer norms only scale them
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype("float32")

    def zeros(rows):
        return np.zeros((rows, 2 * WIDTH), "float32")

    names = np.pad(codes(len(tokens)), ((0, 0), (0, WIDTH)))
    places = np.pad(codes(POSITIONS), ((0, 0), (WIDTH, 0)))
    name_half = np.diag(np.repeat([1, 0], WIDTH)).astype("float32")
    place_half = np.diag(np.repeat([0, 1], WIDTH)).astype("float32")

    spec = TransformerSpec.from_config((1, 1), 1)
    encoder, decoder = spec.encoder, spec.decoder
    attention = decoder.layer[0].attention
    norms = [attention.layer_norm]
    for stack in (encoder, decoder):
        stack.scale_embeddings = False
        own, ffn = stack.layer[0].self_attention, stack.layer[0].ffn
        own.linear[0].weight, own.linear[1].weight = zeros(6 * WIDTH), zeros(2 * WIDTH)
        ffn.linear_0.weight, ffn.linear_1.weight = zeros(2 * WIDTH), zeros(2 * WIDTH)
        norms += [stack.layer_norm, own.layer_norm, ffn.layer_norm]
    for norm in norms:
        norm.gamma, norm.beta = zeros(1)[0] + 1, zeros(1)[0]
    encoder.embeddings[0].weight = names
    encoder.position_encodings.encodings = places
    decoder.embeddings.weight = zeros(len(tokens))
    decoder.position_encodings.encodings = (
        places[[0] * POSITIONS] if endless else np.roll(places, skip, axis=0)
    )
    attention.linear[0].weight = 20 * place_half
    attention.linear[1].weight = np.vstack([place_half, name_half])
    attention.linear[2].weight = name_half
    decoder.projection.weight = 10 * names
    if endless:  # it stays at the first token, a space, and takes that for an "a"
        decoder.projection.weight[tokens.index("a")] = 20 * names[tokens.index("▁")]
    if flaw == "random":
        for layer in (*attention.linear, decoder.embeddings, decoder.projection):
            layer.weight = random.normal(size=layer.weight.shape).astype("float32")
    spec.config.add_source_eos = True
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.validate()
    spec.optimize()
    with tempfile.TemporaryDirectory() as scratch:
        spec.save(scratch)
        return {name: Path(scratch, name).read_bytes() for name in ("model.bin", "config.json")}
