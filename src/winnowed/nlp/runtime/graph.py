"""Turn the weights of a BERT into an int8 ONNX graph. Imported only when a model is first used.

The graph reads one sequence at a time. That needs no padding and no mask, and it keeps the
dynamic quantisation of one text from depending on the texts beside it.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[np.float32]]

_FUSED = "com.microsoft"
# Processors without VNNI add pairs of 8-bit products in 16 bits; 7-bit weights cannot overflow.
WEIGHT_RANGE = 63


def bert_graph(config: Mapping[str, Any], weights: Weights, layers: range) -> onnx.ModelProto:
    """Some layers, to token vectors or to a classifier's logit.

    The first layer reads `ids` and `types`, both (1, n), and a later one reads `hidden`.
    """
    named = {name.removeprefix("bert."): value for name, value in weights.items()}
    graph = Graph(named, config["num_attention_heads"], config.get("layer_norm_eps", 1e-12))
    hidden = graph.input("hidden", np.float32) if layers.start else graph.embeddings()
    for layer in layers:
        name = f"encoder.layer.{layer}"
        hidden = graph.after_attention(hidden, graph.attention(hidden, name), name)
    return graph.finish(graph.classifier(hidden) if "classifier.weight" in weights else hidden)


def quantise(rows: NDArray[np.float32], top: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Symmetric integers with a scale for each row."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / np.float32(top)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class Graph:
    """Collects nodes and constants; each method returns the name of the value that it adds."""

    def __init__(self, weights: Weights, heads: int, epsilon: float) -> None:
        self._weights = weights
        self._heads = heads
        self._epsilon = epsilon
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, kind: type[np.generic], rank: int = 3) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, [None] * rank))
        return name

    def words(self) -> str:
        ids = self.input("ids", np.int64, 2)
        table, scales = quantise(self._weights["embeddings.word_embeddings.weight"], 127)
        rows = self.add("Cast", self.add("Gather", table, ids), to=TensorProto.FLOAT)
        return self.add("Mul", rows, self.add("Gather", scales[:, None], ids))

    def embeddings(self) -> str:
        words, length = self.words(), self.add("Shape", "ids", start=1)
        positions = self._weights["embeddings.position_embeddings.weight"]
        placed = self.add("Add", words, self.add("Slice", positions, np.array([0]), length))
        kinds = self._weights["embeddings.token_type_embeddings.weight"]
        types = self.add("Gather", kinds, self.input("types", np.int64, 2))
        return self.norm(self.add("Add", placed, types), "embeddings.LayerNorm")

    def attention(self, hidden: str, name: str) -> str:
        parts = [self._pair(f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        matrix, scales = quantise(np.concatenate([weight for weight, _ in parts]), WEIGHT_RANGE)
        bias = np.concatenate([bias for _, bias in parts])
        values, scale, zero = (f"{name}.input.{part}" for part in ("values", "scale", "zero"))
        self._nodes.append(
            helper.make_node("DynamicQuantizeLinear", [hidden], [values, scale, zero])
        )
        inputs = (values, matrix.T, bias, scale, scales, "", zero)
        return self.add("QAttention", *inputs, domain=_FUSED, num_heads=self._heads)

    def attention_over(self, hidden: str, seen: str, name: str, **attributes: Any) -> str:
        """Attention from `hidden` to `seen`, which may hold more tokens."""
        query = self.linear(hidden, f"{name}.attention.self.query")
        key, value = (self.linear(seen, f"{name}.attention.self.{n}") for n in ("key", "value"))
        return self.attend(query, key, value, **attributes)

    def attend(self, query: str, key: str, value: str, bias: str = "", **attributes: Any) -> str:
        inputs = (query, key, value, *(("", "", bias) if bias else ()))
        return self.add(
            "MultiHeadAttention", *inputs, domain=_FUSED, num_heads=self._heads, **attributes
        )

    def after_attention(self, hidden: str, attended: str, name: str) -> str:
        # The fused SkipLayerNormalization is slower on a CPU: it cost a sixth of the whole pass.
        mixed = self.add("Add", self.linear(attended, f"{name}.attention.output.dense"), hidden)
        hidden = self.norm(mixed, f"{name}.attention.output.LayerNorm")
        wide = self.add("Gelu", self.linear(hidden, f"{name}.intermediate.dense"), domain=_FUSED)
        narrow = self.linear(wide, f"{name}.output.dense")
        return self.norm(self.add("Add", narrow, hidden), f"{name}.output.LayerNorm")

    def classifier(self, hidden: str) -> str:
        first = self.add("Gather", hidden, np.array(0), axis=1)
        pooled = self.add("Tanh", self.add("Gemm", first, *self._pair("pooler.dense"), transB=1))
        return self.add("Gemm", pooled, *self._pair("classifier"), transB=1)

    def linear(self, hidden: str, name: str) -> str:
        weight, bias = self._pair(name)
        matrix, scales = quantise(weight, WEIGHT_RANGE)
        return self.add("DynamicQuantizeMatMul", hidden, matrix.T, scales, "", bias, domain=_FUSED)

    def norm(self, value: str, name: str) -> str:
        return self.add("LayerNormalization", value, *self._pair(name), epsilon=self._epsilon)

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{operator}.{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant.{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def finish(self, output: str) -> onnx.ModelProto:
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "bert", self._inputs, [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _pair(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
