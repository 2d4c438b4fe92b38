"""bitsandbytes' own functions, and what stands in for them. Imported before any is replaced."""

import bitsandbytes
from torch import Tensor

from . import _gemv
from ._gemv import QuantState
from ._library import SIMULATED

original_gemv_4bit = bitsandbytes.functional.gemv_4bit
original_matmul_4bit = bitsandbytes.matmul_4bit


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
