"""The token bitmask with xgrammar's signature."""

import warnings
from collections.abc import Sequence
from typing import Literal

import torch
from torch import Tensor

from ._library import ops

_TOKENS_PER_WORD = 32
_XGRAMMAR_BACKENDS = ("auto", "cpu", "cuda", "triton", "torch_compile", "torch_native")
_TAILS = ("refuse", "keep", "mask")

_apply = ops.apply_token_bitmask_inplace.default


def _row_count(tensor: Tensor) -> int:
    return tensor.shape[0] if tensor.dim() == 2 else 1


def _row_numbers(name: str, rows: Sequence[int] | Tensor, limit: int, logits: Tensor) -> Tensor:
    if not isinstance(rows, Tensor):
        # A tensor's values are checked by the kernel, since reading them here would wait for it.
        for row in rows:
            if not 0 <= row < limit:
                raise ValueError(f"{name} holds {row}; expected rows from 0 to {limit - 1}")
        rows = torch.tensor(rows, dtype=None if len(rows) else torch.int32, device="cpu")
    if rows.dtype == torch.bool or rows.is_floating_point():
        raise ValueError(f"{name} has dtype {rows.dtype}; expected integer row numbers")
    if rows.dtype != torch.int32:
        # Narrowing alone would wrap 2**32 + 1 round to row 1.
        rows = rows.long().clamp(-1, torch.iinfo(torch.int32).max)
    return rows.to(logits.device, torch.int32, non_blocking=logits.is_cuda).contiguous()


def apply_token_bitmask_inplace(
    logits: Tensor,
    bitmask: Tensor,
    *,
    vocab_size: int | None = None,
    indices: Sequence[int] | Tensor | None = None,
    backend: str = "auto",
    row_map: Sequence[int] | Tensor | None = None,
    tail: Literal["keep", "mask", "refuse"] | None = None,
) -> None:
    """Sets to minus infinity each logit whose token has a clear bit in ``bitmask``.

    Args:
        logits: ``[rows, columns]`` or ``[columns]``; float32, float16 or bfloat16.
        bitmask: ``[rows, words]`` or ``[words]``; int32. Token j is bit j % 32 of word j // 32.
        vocab_size: How many tokens the mask describes. By default, as many as its words hold.
        indices: Only these rows change; entry r applies mask row r to logits row r.
        backend: Any of xgrammar's names. All run the same kernel.
        row_map: For a compact mask: mask row i applies to logits row ``row_map[i]``.
        tail: What happens to the logits beyond the vocabulary. By default they are kept, with a
            warning unless ``vocab_size`` is given.
    """
    if backend not in _XGRAMMAR_BACKENDS:
        raise ValueError(f"backend is {backend!r}; expected one of {_XGRAMMAR_BACKENDS}")
    if tail is not None and tail not in _TAILS:
        raise ValueError(f"tail is {tail!r}; expected one of {_TAILS}")
    if bitmask.device != logits.device:
        raise ValueError(
            f"bitmask is on {bitmask.device}; expected the same device as logits, {logits.device}"
        )
    if indices is not None:
        limit = min(_row_count(logits), _row_count(bitmask))
        indices = _row_numbers("indices", indices, limit, logits)
    elif row_map is None and bitmask.dim() == 2 and bitmask.shape[0] > _row_count(logits):
        bitmask = bitmask[: _row_count(logits)]  # Servers allocate it for their largest batch.
    if row_map is not None:
        row_map = _row_numbers("row_map", row_map, _row_count(logits), logits)

    _apply(logits, bitmask, vocab_size, indices, row_map, tail or "keep")

    if vocab_size is None and tail is None and not torch.compiler.is_compiling():
        covered = bitmask.shape[-1] * _TOKENS_PER_WORD
        if covered < logits.shape[-1]:
            warnings.warn(
                f"bitmask covers {covered} of {logits.shape[-1]} tokens, and the rest are left "
                "unmasked; pass tail='mask' to forbid them, or tail='keep' to allow them",
                stacklevel=2,
            )
