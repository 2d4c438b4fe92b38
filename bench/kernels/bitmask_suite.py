"""The token bitmask against xgrammar's GPU back ends and the floors."""

import importlib
import itertools
from collections.abc import Callable, Iterator

import torch
from torch import Tensor

import warpsafe
from results import OURS, XGRAMMAR, Result
from timing import (
    DEVICE,
    DTYPE_NAMES,
    REHEARSAL,
    Contender,
    measure,
    rehearsed_cases,
    rehearsed_size,
)

VOCABULARIES = (128256, 50257)
DTYPES = (torch.bfloat16, torch.float32)
BATCHES = (1, 8, 64, 512)
#: Each turns a uniform draw for every token into whether it is allowed.
PATTERNS: dict[str, Callable[[Tensor], Tensor]] = {
    "all allowed": lambda draw: draw >= 0,
    "50% masked": lambda draw: draw >= 0.5,
    "99% masked": lambda draw: draw >= 0.99,
    "1 allowed": lambda draw: (draw < 0).scatter_(1, draw.argmax(1, keepdim=True), True),
}

Apply = Callable[[Tensor, Tensor], None]


def pack(allowed: Tensor) -> Tensor:
    """Spare bits are ones, as xgrammar leaves them."""
    padded = torch.nn.functional.pad(allowed, (0, -allowed.shape[1] % 32), value=True)
    bits = padded.view(len(allowed), -1, 32).int() << torch.arange(32, device=DEVICE).int()
    return bits.sum(-1, dtype=torch.int32)


def xgrammar_backend(backend: str) -> Apply:
    name = f"apply_token_bitmask_inplace_{backend}"
    try:  # The CUDA back end is compiled on first import, which takes a minute.
        apply: Apply = getattr(importlib.import_module(f"xgrammar.kernels.{name}"), name)
        return apply
    except (ImportError, RuntimeError) as failure:
        reason = str(failure)

    def missing(logits: Tensor, mask: Tensor) -> None:
        raise ImportError(reason)  # So that the report names it.

    return missing


def returning_logits(apply: Apply) -> Callable[[Tensor, Tensor], Tensor]:
    def call(logits: Tensor, mask: Tensor) -> Tensor:
        apply(logits, mask)
        return logits

    return call


def bitmask() -> Iterator[Result]:
    calls = {OURS: returning_logits(warpsafe.apply_token_bitmask_inplace)}
    for backend in ["cpu"] if REHEARSAL else ["cuda", "triton"]:
        calls[f"{XGRAMMAR} {backend}"] = returning_logits(xgrammar_backend(backend))
    grid = list(itertools.product(VOCABULARIES, DTYPES, BATCHES))
    for vocabulary, dtype, batch in rehearsed_cases(grid):
        torch.manual_seed(0)
        shape = (min(batch, 2) if REHEARSAL else batch, rehearsed_size(vocabulary))
        logits = torch.randn(shape, dtype=dtype, device=DEVICE)
        floors = [
            Contender("fill floor", lambda values: values.fill_(-torch.inf), [logits]),
            Contender("read+write floor", torch.neg_, [logits]),
        ]
        for pattern, choose in PATTERNS.items():
            allowed = choose(torch.rand(shape, device=DEVICE))
            inputs, expected = [logits, pack(allowed)], logits.where(allowed, -torch.inf)
            contenders = [Contender(name, call, inputs, expected) for name, call in calls.items()]
            case = f"V={vocabulary} {DTYPE_NAMES[dtype]} B={batch}, {pattern}"
            yield from measure("bitmask", case, contenders + floors)
