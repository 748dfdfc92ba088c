"""Save the policy that ../learning/train.py trained as an ONNX model, in the bot's folder."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from arena.local.learn import Encoding

WEIGHTS = Path(__file__).parents[1] / "learning" / "weights.npy"
POLICY = Path(__file__).parent / "bot" / "policy.onnx"


def linear_model(weights, encoding):
    """From an observation to the merit of each action. Any network of that shape would do."""
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["weights", "observation"], ["merits"])],
        "policy",
        [helper.make_tensor_value_info("observation", TensorProto.FLOAT, [encoding.size])],
        [helper.make_tensor_value_info("merits", TensorProto.FLOAT, [len(encoding.moves)])],
        [numpy_helper.from_array(weights.astype(np.float32), "weights")],
    )
    # Old versions, since the arena's ONNX Runtime may be older than this machine's onnx.
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    if not WEIGHTS.exists():
        sys.exit(f"there is no {WEIGHTS}: run train.py, which is beside it, first")
    model = linear_model(np.load(WEIGHTS), Encoding("single-pack"))
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, POLICY)
    print(f"Saved {POLICY}")
