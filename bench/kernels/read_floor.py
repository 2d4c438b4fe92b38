"""The least a GEMV can cost: one streaming read of its weights. Triton serves both vendors."""

from collections.abc import Iterator
from functools import partial

import torch
import triton
import triton.language as tl
from torch import Tensor

from results import READ_FLOOR
from timing import DEVICE, Contender

_WORDS_AND_WAVES = [(2048, 4), (8192, 8)]  # For each block. The faster one counts.


@triton.jit
def _sum_blocks(words: tl.tensor, sums: tl.tensor, BLOCK: tl.constexpr) -> None:
    block = tl.program_id(0)
    values = tl.load(words + block * BLOCK + tl.arange(0, BLOCK), eviction_policy="evict_first")
    tl.store(sums + block, tl.sum(values))


def _read(words: Tensor, waves: int) -> Tensor:
    sums = words.new_empty(len(words))
    _sum_blocks[(len(words),)](words, sums, BLOCK=words.shape[1], num_warps=waves)
    return sums


def contenders(size_in_bytes: int) -> Iterator[Contender]:
    for block, waves in _WORDS_AND_WAVES:
        shape = (size_in_bytes // 4 // block, block)
        words = torch.randint(-(2**31), 2**31, shape, dtype=torch.int32, device=DEVICE)
        expected = words.sum(1, dtype=torch.int32)
        yield Contender(READ_FLOOR, partial(_read, waves=waves), [words], expected)
