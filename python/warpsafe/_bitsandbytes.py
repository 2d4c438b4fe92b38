"""What stands in for bitsandbytes' functions."""

from torch import Tensor

from . import _gemv
from ._gemv import QuantState
from ._library import SIMULATED
from ._originals import original_gemv_4bit as original_gemv_4bit
from ._originals import original_matmul_4bit as original_matmul_4bit


def gemv_4bit(
    A: Tensor,
    B: Tensor,
    out: Tensor | None = None,
    transposed_A: bool = False,
    transposed_B: bool = False,
    state: QuantState = None,
) -> Tensor:
    ours = (A.is_cpu if SIMULATED else A.is_cuda) and state and _gemv.has_plain_layout(state)
    function = _gemv.gemv_4bit if ours else original_gemv_4bit
    return function(A, B, out, transposed_A, transposed_B, state)


def matmul_4bit(
    A: Tensor,
    B: Tensor,
    quant_state: QuantState,
    out: Tensor | None = None,
    bias: Tensor | None = None,
) -> Tensor:
    ours = A.is_cpu if SIMULATED else A.is_cuda
    function = _gemv.matmul_4bit if ours else original_matmul_4bit
    return function(A, B, quant_state, out, bias)
