"""xgrammar's own function, and what stands in for it. Imported before it is replaced."""

from collections.abc import Sequence
from types import FunctionType

import xgrammar
from torch import Tensor

from . import _bitmask
from ._library import SIMULATED

_theirs = xgrammar.apply_token_bitmask_inplace
original_apply_token_bitmask_inplace = FunctionType(
    _theirs.__code__, _theirs.__globals__, None, _theirs.__defaults__, _theirs.__closure__
)
original_apply_token_bitmask_inplace.__kwdefaults__ = _theirs.__kwdefaults__


def apply_token_bitmask_inplace(
    logits: Tensor,
    bitmask: Tensor,
    *,
    vocab_size: int | None = None,
    indices: Sequence[int] | Tensor | None = None,
    backend: str = "auto",
) -> None:
    ours = backend == "auto" and (logits.is_cpu if SIMULATED else logits.is_cuda)
    function = (
        _bitmask.apply_token_bitmask_inplace if ours else original_apply_token_bitmask_inplace
    )
    function(logits, bitmask, vocab_size=vocab_size, indices=indices, backend=backend)


def _forward(*arguments: object, **keywords: object) -> None:
    # This code runs with xgrammar's globals.
    from warpsafe._xgrammar import apply_token_bitmask_inplace

    apply_token_bitmask_inplace(*arguments, **keywords)  # type: ignore[arg-type]


def redirect() -> None:
    """Changes the function itself, which reaches whoever holds it already."""
    _theirs.__code__ = _forward.__code__


def restore() -> None:
    _theirs.__code__ = original_apply_token_bitmask_inplace.__code__
