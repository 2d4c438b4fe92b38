"""xgrammar's own function, and what stands in for it. Imported before it is replaced."""

from collections.abc import Sequence

import xgrammar
from torch import Tensor

from . import _bitmask
from ._library import SIMULATED

original_apply_token_bitmask_inplace = xgrammar.apply_token_bitmask_inplace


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
