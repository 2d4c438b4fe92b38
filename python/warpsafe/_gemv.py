"""The 4-bit product with bitsandbytes' signatures.

A call can cost more on the host than its kernel does on the device, so each function first
tries a short cut in C++, which takes the usual cases.
"""

import operator
import sys
from typing import Any, TypeAlias

import torch
from torch import Tensor

from ._binding import row_limit
from ._library import DEVICE_TYPE, SIMULATED, is_observed, ops, try_gemv_4bit

QuantState: TypeAlias = Any  # bitsandbytes.functional.QuantState, which is slow to import.

#: matmul_4bit takes this many rows on any device; max_rows() says where it takes more.
MAX_ROWS = 16
_ANY_ROWS = sys.maxsize
_BLOCKS_PER_NESTED_SCALE = 256

_gemv = ops.gemv_4bit.default


def has_plain_layout(state: QuantState) -> bool:
    """Whether the kernel can read these weights. Linear4bit repacks them on some CPUs."""
    if SIMULATED and getattr(state, "packing_format_for_cpu", False):
        return False
    return not state.nested or state.state2.blocksize == _BLOCKS_PER_NESTED_SCALE


def _row_limit(device: torch.device, inputs: int, blocksize: int, portable: bool) -> int:
    if device.type != DEVICE_TYPE:
        return MAX_ROWS
    index = (
        0 if SIMULATED else torch.cuda.current_device() if device.index is None else device.index
    )
    return row_limit(index, inputs, blocksize, portable)


# What torch.compiler.assume_constant_result does, without the second that importing Dynamo takes.
_row_limit._dynamo_marked_constant = True  # type: ignore[attr-defined]


def max_rows(A: Tensor, *, blocksize: int = 64, portable: bool = False) -> int:
    """The most rows that :func:`matmul_4bit` takes of a tensor with A's device, type and width.

    With more, expanding the weights for a dense product is faster, as bitsandbytes does it.
    """
    # operator.index makes torch.compile specialise a symbolic size.
    inputs, blocksize = operator.index(A.shape[-1]), operator.index(blocksize)
    return _row_limit(A.device, inputs, blocksize, portable or A.dtype == torch.float32)


def _check_state(name: str, state: QuantState) -> None:
    if state is None:
        raise ValueError(f"{name} is None; expected the QuantState that quantize_4bit returned")
    if len(state.shape) != 2:
        raise ValueError(f"{name}.shape is {list(state.shape)}; expected [outputs, inputs]")


def _multiply(
    A: Tensor,
    B: Tensor,
    state: QuantState,
    out: Tensor | None,
    bias: Tensor | None,
    code: Tensor | None,
    portable: bool,
    dependent_launch: bool,
) -> Tensor:
    outputs, inputs = state.shape
    if state.nested:
        absmax, absmax_8bit = state.state2.absmax, state.absmax
        absmax_code, absmax_offset = state.state2.code, state.offset
    else:
        absmax, absmax_8bit, absmax_code, absmax_offset = state.absmax, None, None, None
    result: Tensor = _gemv(
        A, B, outputs, inputs, absmax, state.blocksize, state.quant_type, bias,
        absmax_8bit, absmax_code, absmax_offset, code, portable, dependent_launch,
    )  # fmt: skip
    if out is None:
        return result
    for trait in ("shape", "dtype", "device"):
        if getattr(out, trait) != getattr(result, trait):
            raise ValueError(
                f"out has {trait} {getattr(out, trait)}; expected {getattr(result, trait)}"
            )
    return out.copy_(result)


def gemv_4bit(
    A: Tensor,
    B: Tensor,
    out: Tensor | None = None,
    transposed_A: bool = False,
    transposed_B: bool = False,
    state: QuantState = None,
    *,
    portable: bool = False,
    dependent_launch: bool = False,
) -> Tensor:
    """``A @ W.T`` on warpsafe's kernel, for any number of rows and without gradients.

    ``B`` and ``state`` are what bitsandbytes' ``quantize_4bit(W)`` returned, and the nibbles stand
    for ``state.code``. As in bitsandbytes, the two ``transposed`` flags have no effect.

    Args:
        portable: Runs the kernel that needs no matrix cores, where those would be used.
        dependent_launch: Lets the kernel set itself up while the stream's previous one ends.
    """
    if out is None and state is not None and not is_observed():
        result = try_gemv_4bit(A, B, state, None, state.code, _ANY_ROWS, portable, dependent_launch)
        if result is not None:
            return result
    _check_state("state", state)
    if not has_plain_layout(state):
        raise ValueError(
            "state is repacked for the CPU, or its nested blocksize is not "
            f"{_BLOCKS_PER_NESTED_SCALE}; expected it as quantize_4bit returned it"
        )
    return _multiply(A, B, state, out, None, state.code, portable, dependent_launch)


def matmul_4bit(
    A: Tensor,
    B: Tensor,
    quant_state: QuantState,
    out: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    portable: bool = False,
    dependent_launch: bool = False,
) -> Tensor:
    """``A @ W.T + bias``, with the options of :func:`gemv_4bit`.

    bitsandbytes' own function takes the calls that need gradients, have more rows than
    :func:`max_rows`, or bring weights in another layout.
    """
    if out is None and not is_observed():
        result = try_gemv_4bit(A, B, quant_state, bias, None, None, portable, dependent_launch)
        if result is not None:
            return result
    _check_state("quant_state", quant_state)
    outputs, inputs = quant_state.shape
    if (
        (
            A.numel() > MAX_ROWS * inputs
            and A.numel() > max_rows(A, blocksize=quant_state.blocksize, portable=portable) * inputs
        )
        or (
            torch.is_grad_enabled()
            and (A.requires_grad or (bias is not None and bias.requires_grad))
        )
        or (outputs != inputs and A.dim() > 0 and A.shape[-1] == outputs)  # Quantised from W.T.
        or not has_plain_layout(quant_state)
    ):
        from ._originals import original_matmul_4bit

        theirs: Tensor = original_matmul_4bit(A, B, quant_state, out, bias)
        return theirs
    return _multiply(A, B, quant_state, out, bias, None, portable, dependent_launch)
