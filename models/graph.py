"""Builds the fused int8 ONNX graph of a BERT-shaped model. The embedding tables stay outside it."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from models.checkpoint import Checkpoint

Head = Literal["first", "mean", "score"]
FUSED = "com.microsoft"


def build_graph(checkpoint: Checkpoint, head: Head) -> ModelProto:
    """Maps `embedded` (1, tokens, width) to `pooled`: the first token's state, the mean state, or a relevance logit.

    A tuned encoder also gives `traits`, and for each of its `tokens` a row as `Encoded` describes.
    """
    graph = _Graph(checkpoint)
    layers = checkpoint.config["num_hidden_layers"]
    state = graph.norm("embeddings.LayerNorm", "embedded")
    for number in range(layers):
        # Nothing reads the other tokens after the last layer, so that layer is computed for the first alone.
        asking = graph.first_token(state) if number == layers - 1 and head != "mean" else state
        before_last, state = state, graph.layer(f"encoder.layer.{number}", asking, state)
    if head == "mean":
        state = graph.node("ReduceMean", state, axes=[1])
    if head == "score":
        state = graph.linear("classifier", graph.node("Tanh", graph.linear("pooler.dense", state)))
    outputs = {"pooled": state}
    if checkpoint.tuning:
        whole = graph.node("Concat", state, graph.node("ReduceMean", before_last, axes=[1]), axis=2)
        outputs |= {
            "traits": graph.head("traits", whole),
            "tokens": graph.head("names", before_last, "weights", "senses"),
        }
    graph.nodes += [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
    embedded = helper.make_tensor_value_info(
        "embedded", TensorProto.FLOAT, [1, "tokens", checkpoint.config["hidden_size"]]
    )
    declared = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None]) for name in outputs]
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", [embedded], declared, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    )


def quantise_columns(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """int8 with a scale per column.

    Without VNNI, x86 adds the products of two neighbouring rows in 16 bits, which saturate unless
    the two weights sum to at most 128. Scaling for that loses less than dropping to 7 bits does.
    """
    peaks = np.maximum(np.abs(weight).max(axis=0), np.abs(weight[0::2] + weight[1::2]).max(axis=0))
    scales = (np.maximum(peaks, 1e-12) / 127).astype(np.float32)
    return np.rint(weight / scales).astype(np.int8), scales


class _Graph:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.loudness: dict[str, NDArray[np.float32]] = {}
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def norm(self, name: str, state: str) -> str:
        gain, bias = self.checkpoint[f"{name}.weight"], self.checkpoint[f"{name}.bias"]
        epsilon = self.checkpoint.config["layer_norm_eps"]
        normed = self.node("LayerNormalization", state, self.constant(gain), self.constant(bias), epsilon=epsilon)
        self.loudness[normed] = np.maximum(np.abs(gain) / np.median(np.abs(gain)), 1)
        return normed

    def first_token(self, state: str) -> str:
        return self.node("Gather", state, self.constant(np.array([0], np.int64)), axis=1)

    def linear(self, name: str, state: str, *more: str) -> str:
        """With `more` layers of the same input, their outputs side by side."""
        exact, bias = (
            np.concatenate([self.checkpoint[f"{each}.{part}"] for each in (name, *more)]) for part in ("weight", "bias")
        )
        if state in self.loudness:
            # A few loud channels would use up the activations' 8 bits, so their gain moves into the weights.
            exact *= self.loudness[state]
            state = self.node("Mul", state, self.constant(1 / self.loudness[state]))
        weight, scales = quantise_columns(exact.T)
        operands = self.constant(weight), self.constant(scales), "", self.constant(bias)
        return self.node("DynamicQuantizeMatMul", state, *operands, domain=FUSED)

    def head(self, name: str, state: str, *more: str) -> str:
        tuning = self.checkpoint.tuning
        weight, bias = (
            np.concatenate([tuning[f"{each}.{part}"] for each in (name, *more)]) for part in ("weight", "bias")
        )
        return self.node("Add", self.node("MatMul", state, self.constant(weight.T)), self.constant(bias))

    def linears(self, names: list[str], state: str) -> list[str]:
        """One product for them all quantises the input once."""
        joined = self.linear(names[0], state, *names[1:])
        outputs = [f"{joined}.{number}" for number in range(len(names))]
        self.nodes.append(helper.make_node("Split", [joined], outputs, axis=2))
        return outputs

    def add_and_norm(self, name: str, state: str, residual: str) -> str:
        # The runtime's fused SkipLayerNormalization is slower than these two operators.
        return self.norm(f"{name}.LayerNorm", self.node("Add", self.linear(f"{name}.dense", state), residual))

    def layer(self, name: str, asking: str, state: str) -> str:
        names = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        if asking == state:
            projected = self.linears(names, state)
        else:
            projected = [self.linear(names[0], asking), *self.linears(names[1:], state)]
        attended = self.node(
            "MultiHeadAttention",
            *projected,
            num_heads=self.checkpoint.config["num_attention_heads"],
            domain=FUSED,
        )
        state = self.add_and_norm(f"{name}.attention.output", attended, asking)
        widened = self.node("Gelu", self.linear(f"{name}.intermediate.dense", state), domain=FUSED)
        return self.add_and_norm(f"{name}.output", widened, state)
