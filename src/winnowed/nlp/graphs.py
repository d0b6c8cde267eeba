"""The reader's and the judge's layers as ONNX graphs. Imported only when one is first used."""

import numpy as np
import onnx

from winnowed.nlp.runtime.graph import Graph, Weights
from winnowed.nlp.runtime.matrices import Matrix

_READER_HEADS, _JUDGE_HEADS = 12, 6
_JUDGE_EPSILON = 1e-7


def reader_graph(weights: Weights) -> onnx.ModelProto:
    """From a message's `hidden` tokens, and `earlier` ones that they attend to, to their states."""
    graph = Graph(weights, _READER_HEADS, 1e-12)
    hidden, earlier = graph.input("hidden", np.float32), graph.input("earlier", np.float32)
    for layer in range(len({name.split(".")[2] for name in weights})):
        name, seen = f"encoder.layer.{layer}", graph.add("Concat", earlier, hidden, axis=1)
        hidden = graph.after_attention(hidden, graph.attention_over(hidden, seen, name), name)
    return graph.finish(hidden)


def deberta_graph(weights: Weights, layers: range, longest: int) -> onnx.ModelProto:
    """DeBERTa-v3 (He et al. 2021), for at most `longest` tokens.

    The first layer starts from their `ids`, and a later one from their `hidden` states.
    `offsets` is (n, n), and holds i - j + n - 1. `window` gives the first and last relative
    positions that n tokens need, among the 2 * longest - 1.
    """
    graph = Graph(weights, _JUDGE_HEADS, _JUDGE_EPSILON)
    if layers.start:
        hidden = graph.input("hidden", np.float32)
    else:
        hidden = graph.norm(graph.words(), "embeddings.LayerNorm")
    offsets = graph.input("offsets", np.int64, 2)
    window = graph.input("first", np.int64, 1), graph.input("last", np.int64, 1)
    each_head = np.array([1, _JUDGE_HEADS, 1, 1])
    of_queries = graph.add("Expand", offsets, each_head)
    of_keys = graph.add("Expand", graph.add("Transpose", offsets), each_head)
    positions = relative_positions(weights, longest)
    scale = (3 * positions.shape[1] / _JUDGE_HEADS) ** -0.5

    def against_positions(content: str, projection: str, chosen: str) -> str:
        table = positions @ weights[f"{projection}.weight"].T + weights[f"{projection}.bias"]
        table = (scale * table).reshape(len(table), _JUDGE_HEADS, -1).transpose(1, 2, 0)
        split = graph.add("Reshape", content, np.array([0, 0, _JUDGE_HEADS, -1]))
        near = graph.add("Slice", np.ascontiguousarray(table), *window, np.array([2]))
        scores = graph.add("MatMul", graph.add("Transpose", split, perm=[0, 2, 1, 3]), near)
        return graph.add("GatherElements", scores, chosen, axis=3)

    for layer in layers:
        name = f"encoder.layer.{layer}"
        parts = [f"{name}.attention.self.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = (graph.linear(hidden, part) for part in parts)
        by_key = graph.add(
            "Transpose", against_positions(key, parts[0], of_keys), perm=[0, 1, 3, 2]
        )
        bias = graph.add("Add", against_positions(query, parts[1], of_queries), by_key)
        attended = graph.attend(query, key, value, bias, scale=scale)
        hidden = graph.after_attention(hidden, attended, name)
    return graph.finish(hidden)


def relative_positions(weights: Weights, longest: int) -> Matrix:
    """The embeddings of distances from 1 - longest to longest - 1. No two share one."""
    table = weights["encoder.rel_embeddings.weight"]
    near = table[len(table) // 2 + 1 - longest : len(table) // 2 + longest]
    centred = near - near.mean(axis=1, keepdims=True)
    scaled = centred / np.sqrt(centred.var(axis=1, keepdims=True) + _JUDGE_EPSILON)
    normed: Matrix = (
        scaled * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    )
    return normed
