import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

from winnowed import Brain, WinnowedError
from winnowed.config import DEFAULT_ENCODER, load_settings
from winnowed.nlp.encoders import encoder_named
from winnowed.nlp.runtime.encoder import load_encoder

WIDTH, HEADS = 48, 4
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"abcdefghijklmnopqrstuvwxyz.?"]
WORDS += [f"##{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]


@pytest.fixture(scope="module")
def encoder():
    return encoder_named(DEFAULT_ENCODER, load_settings(threads=2))


@pytest.fixture
def weights():
    random = np.random.default_rng(0)
    layer = "encoder.layer.0"
    shapes = {
        f"{layer}.attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")
    }
    shapes[f"{layer}.attention.output.dense"] = (WIDTH, WIDTH)
    shapes[f"{layer}.intermediate.dense"] = (2 * WIDTH, WIDTH)
    shapes[f"{layer}.output.dense"] = (WIDTH, 2 * WIDTH)
    made = {f"{name}.weight": random.normal(0, 0.15, shape) for name, shape in shapes.items()}
    made |= {f"{name}.bias": random.normal(0, 0.1, shape[0]) for name, shape in shapes.items()}
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        made[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        made[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, WIDTH)
    for name, rows in (("word", len(WORDS)), ("position", 128), ("token_type", 2)):
        made[f"embeddings.{name}_embeddings.weight"] = random.normal(0, 1, (rows, WIDTH))
    return {name: value.astype(np.float32) for name, value in made.items()}


@pytest.fixture
def model(tmp_path, weights):
    """A folder with a small BERT of random weights."""
    folder = tmp_path / "model"
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_size": WIDTH, "num_attention_heads": HEADS}
    config |= {"num_hidden_layers": 1, "max_position_embeddings": 128}
    (folder / "config.json").write_text(json.dumps(config))
    pieces = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    pieces |= {"max_input_chars_per_word": 100, "vocab": {w: n for n, w in enumerate(WORDS)}}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2]},
        "model": pieces,
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def reference_embedding(weights, ids):
    """BERT's forward pass in plain floats, and the mean of its output."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    tables = {"word": ids, "position": range(len(ids)), "token_type": [0] * len(ids)}
    x = sum(weights[f"embeddings.{name}_embeddings.weight"][rows] for name, rows in tables.items())
    x, layer = norm(x, "embeddings"), "encoder.layer.0"
    q, k, v = (
        linear(x, f"{layer}.attention.self.{part}").reshape(len(ids), HEADS, -1).swapaxes(0, 1)
        for part in ("query", "key", "value")
    )
    attention = np.exp(q @ k.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS))
    mixed = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
    x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
    wide = linear(x, f"{layer}.intermediate.dense")
    wide *= (1 + np.tanh(0.79788 * (wide + 0.044715 * wide**3))) / 2
    mean = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output").mean(0)
    return mean / np.linalg.norm(mean)


def test_the_graph_computes_what_bert_does(model, weights, tmp_path):
    [encoding] = load_encoder(model, cache=tmp_path).encode(["a c e."])
    ids = [WORDS.index(word) for word in ("[CLS]", "a", "c", "e", ".", "[SEP]")]
    assert encoding.pool() @ reference_embedding(weights, ids) > 0.999


def test_a_text_encodes_the_same_alone_and_in_a_batch(encoder):
    texts = ["I live in Porto.", "A much longer sentence, about something else entirely.", ""]
    assert np.array_equal(encoder.encode(texts)[0].tokens, encoder.encode(texts[:1])[0].tokens)


def test_offsets_point_at_the_characters_of_tokens(encoder):
    text = "Zoë's  cat 猫, [SEP]"
    [encoding] = encoder.encode([text])
    assert [text[a:b] for a, b in encoding.offsets] == [
        "Zoë",
        "'",
        "s",
        "cat",
        "猫",
        ",",
        "[",
        "SEP",
        "]",
    ]


def test_a_long_text_is_read_to_its_end(encoder):
    filler, ending = "The meeting went on and on. " * 90, "My parrot speaks Welsh."
    [encoding] = encoder.encode([filler + ending])
    query = encoder.encode_query("Which language does the bird speak?")
    assert encoding.offsets[-1, 1] == len(filler + ending)
    assert query @ encoding.pool(len(filler)) > query @ encoding.pool(0, 100)


def test_processes_share_one_conversion_and_then_import_no_converter(model, tmp_path):
    script = (
        "import sys, pathlib; from winnowed.nlp.runtime.encoder import load_encoder;"
        "load_encoder(sys.argv[1], cache=pathlib.Path(sys.argv[2])).encode(['a']);"
        "print({'onnx', 'huggingface_hub', 'torch'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, model, tmp_path / "cache"]
    racing = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(each.communicate()[0].strip() for each in racing) == ["set()", "{'onnx'}"]


def test_cut_weights_are_named_and_leave_no_trace(model, tmp_path):
    file = model / "model.safetensors"
    whole = file.read_bytes()
    file.write_bytes(whole[:5000])
    with pytest.raises(WinnowedError, match="damaged"):
        load_encoder(model, cache=tmp_path)
    file.write_bytes(whole)
    assert load_encoder(model, cache=tmp_path).dimensions == WIDTH


@pytest.mark.parametrize("part", ["onnx", "weights"])
def test_a_damaged_cache_says_what_to_delete(model, tmp_path, part):
    load_encoder(model, cache=tmp_path, threads=1)
    cut = tmp_path / "cut"
    cut.write_bytes(b"cut")
    cut.replace(next(tmp_path.glob(f"models/*/stage-0.{part}")))
    with pytest.raises(WinnowedError, match="Delete that folder"):
        load_encoder(model, cache=tmp_path, threads=2).encode(["a"])


def test_another_architecture_is_refused(model, tmp_path):
    (model / "config.json").write_text('{"model_type": "mpnet"}')
    with pytest.raises(WinnowedError, match="not a standard BERT"):
        load_encoder(model, cache=tmp_path)


def test_reembed_converts_every_user_and_an_open_brain_follows(brain, store, model, cli, tmp_path):
    brain.remember("I keep bees.")
    brain.scoped(user_id="bo").remember("I keep goats.")
    assert brain.recall("bees")
    cache = {"WINNOWED_MODEL_CACHE": str(tmp_path / "cache")}
    with pytest.raises(WinnowedError, match="winnowed reembed"):
        Brain(store, encoder=str(model))

    done = cli("reembed", model, "--json", env=cache | {"WINNOWED_ENCODER": str(model)}).json
    assert done["entries"] == 2

    with Brain(
        store, user_id="bo", encoder=str(model), model_cache=tmp_path / "cache"
    ) as converted:
        assert "goats" in converted.recall("goats")[0].text
    brain.remember("I keep hens.")
    assert "hens" in brain.recall("hens")[0].text
    assert brain.stats().encoder == str(model)
