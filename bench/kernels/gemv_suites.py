"""The 4-bit GEMV against bitsandbytes, two int4 kernels, a dense product and the floor."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.util import find_spec
from typing import Any

import bitsandbytes as bnb
import torch
from bitsandbytes.functional import QuantState
from torch import Tensor

import warpsafe
from results import BITSANDBYTES, DENSE, DEPENDENT, FUSED, HUMMING, OURS, PORTABLE, TINYGEMM, Result
from timing import (
    DEVICE,
    DTYPE_NAMES,
    REHEARSAL,
    Contender,
    measure,
    rehearsed_cases,
    rehearsed_size,
)

SHAPES = [(4096, 4096), (14336, 4096), (4096, 14336), (8192, 8192), (28672, 8192), (128256, 4096)]
LAYERS = [(4096, 4096), (14336, 4096), (4096, 14336), (28672, 8192)]
ROWS = [1, 4, 8, 16, 32, 64, 128, 256]
DRAWN_INPUTS = [64, 128, 256, 512, 896, 1024, 2048, 2080, 4096, 8192, 14336]
DRAWN_INPUTS += [99, 200, 333, 1000, 4100, 4111, 4112]  # Rows that do not start a block.
TOLERANCES = {torch.bfloat16: 1e-2, torch.float16: 2e-3, torch.float32: 1e-5}


@dataclass(frozen=True)
class Case:
    outputs: int = 4096
    inputs: int = 4096
    rows: int = 1
    dtype: torch.dtype = torch.bfloat16
    quant_type: str = "nf4"
    blocksize: int = 64
    nested: bool = True

    def __str__(self) -> str:
        return (
            f"{self.outputs}x{self.inputs} M={self.rows} {DTYPE_NAMES[self.dtype]}"
            + (f" {self.quant_type}" if self.quant_type != Case.quant_type else "")
            + (f" blocksize {self.blocksize}" if self.blocksize != Case.blocksize else "")
            + ("" if self.nested else " plain")
        )


class Problem:
    """Random operands for a case, and their product in fp64."""

    def __init__(self, case: Case) -> None:
        outputs, inputs = rehearsed_size(case.outputs), rehearsed_size(case.inputs)
        torch.manual_seed(0)
        self.x = torch.randn(
            min(case.rows, rehearsed_size(case.rows)), inputs, dtype=case.dtype, device=DEVICE
        )
        self.packed, self.state = bnb.functional.quantize_4bit(
            torch.randn(outputs, inputs, device=DEVICE).mul_(inputs**-0.5),
            blocksize=case.blocksize,
            compress_statistics=case.nested,
            quant_type=case.quant_type,
        )
        self.weights = bnb.functional.dequantize_4bit(self.packed, self.state)
        self.state.dtype = case.dtype
        self.expected = exact_product(self.x, self.weights)
        self.tolerance = TOLERANCES[case.dtype]

    def tensors(self) -> list[Tensor]:
        state = self.state
        nested = [state.offset, state.state2.absmax, state.state2.code] if state.nested else []
        return [self.x, self.packed, state.absmax, state.code, *nested]

    def contender(self, name: str, multiply: Callable[[Tensor, Tensor, Any], Tensor]) -> Contender:
        """Calls `multiply(x, packed, state)` on whichever copies of the tensors it is given."""

        def call(x: Tensor, packed: Tensor, absmax: Tensor, code: Tensor, *more: Tensor) -> Tensor:
            model = self.state
            offset, inner = None, None
            if more:
                offset = more[0]
                inner = QuantState(
                    more[1], None, more[2], model.state2.blocksize, None, torch.float
                )
            state = QuantState(
                absmax,
                model.shape,
                code,
                model.blocksize,
                model.quant_type,
                model.dtype,
                offset,
                inner,
            )
            return multiply(x, packed, state)

        return Contender(name, call, self.tensors(), self.expected, self.tolerance)


def exact_product(x: Tensor, weights: Tensor) -> Tensor:
    return torch.cat([x.double() @ part.double().T for part in weights.split(16384)], dim=1)


def matmuls(problem: Problem) -> Iterator[Contender]:
    yield problem.contender(OURS, warpsafe.matmul_4bit)
    yield problem.contender(f"{BITSANDBYTES} gemm", bnb.matmul_4bit)


def quantised(problem: Problem) -> Iterator[Contender]:
    yield from matmuls(problem)
    if len(problem.x) == 1 and not REHEARSAL:  # It has no other case, and on CPUs another layout.
        yield problem.contender(
            f"{BITSANDBYTES} gemv", lambda x, B, state: bnb.functional.gemv_4bit(x, B, state=state)
        )


def options(problem: Problem) -> Iterator[Contender]:
    if len(problem.x) <= warpsafe.MAX_ROWS:
        yield problem.contender(PORTABLE, partial(warpsafe.matmul_4bit, portable=True))
    if torch.version.cuda:
        yield problem.contender(DEPENDENT, partial(warpsafe.matmul_4bit, dependent_launch=True))


def fused(problem: Problem) -> Iterator[Contender]:
    """Our kernel, where matmul_4bit leaves the call to bitsandbytes."""
    if len(problem.x) > warpsafe.max_rows(problem.x, blocksize=problem.state.blocksize):
        yield problem.contender(FUSED, lambda x, B, state: warpsafe.gemv_4bit(x, B, state=state))


@cache
def _humming_layer(outputs: int, inputs: int, group: int) -> tuple[Any, Tensor]:
    """A layer of random weights, and their values once quantised."""
    from humming.layer import HummingLayer
    from humming.utils.weight import dequantize_weight

    config = {"dtype": "int4", "group_size": group}
    layer = HummingLayer(outputs, inputs, config, torch_dtype=torch.bfloat16).cuda()
    layer.load_from_unquantized(torch.randn(outputs, inputs, device=DEVICE).mul_(inputs**-0.5))
    stored = layer.weight_schema.b_dtype
    weights = dequantize_weight(layer.weight, layer.weight_scale, None, None, stored, packed=True)
    layer.transform()
    return layer, weights


def humming(problem: Problem) -> Iterator[Contender]:
    """Uniform int4 with the same blocksize, repacked. It runs only on NVIDIA."""
    if not (torch.version.cuda and not REHEARSAL and find_spec("humming")):
        return
    layer, weights = _humming_layer(*problem.state.shape, problem.state.blocksize)
    parameters = dict(layer.named_parameters())

    def call(x: Tensor, *copies: Tensor) -> Tensor:
        replaced = dict(zip(parameters, copies, strict=True))
        result: Tensor = torch.func.functional_call(layer, replaced, x)
        return result

    operands = [problem.x, *(parameter.data for parameter in parameters.values())]
    yield Contender(HUMMING, call, operands, exact_product(problem.x, weights), problem.tolerance)


def tinygemm(problem: Problem) -> Iterator[Contender]:
    """The same nibbles as uniform int4, repacked. It takes only bf16."""
    (outputs, inputs), group = problem.state.shape, problem.state.blocksize
    pairs = problem.packed.view(outputs, inputs // 2)
    try:
        repacked = torch._convert_weight_to_int4pack(pairs, 8)
    except RuntimeError:  # PyTorch lacks it for this device.
        return
    scales_and_zeros = torch.rand(inputs // group, outputs, 2, device=DEVICE).div(64).bfloat16()
    scales, zeros = scales_and_zeros.float().permute(2, 1, 0).unsqueeze(-1)
    nibbles = torch.stack([pairs >> 4, pairs & 15], dim=-1).view(outputs, -1, group)
    weights = nibbles.float().sub_(8).mul_(scales).add_(zeros).view(outputs, inputs)
    x = problem.x.bfloat16()
    yield Contender(
        TINYGEMM,
        lambda x, packed, scales: torch._weight_int4pack_mm(x, packed, group, scales),
        [x, repacked, scales_and_zeros],
        exact_product(x, weights),
        TOLERANCES[torch.bfloat16],
    )


def yardsticks(problem: Problem) -> Iterator[Contender]:
    if len(problem.x) <= warpsafe.MAX_ROWS:  # Its time grows with the rows.
        yield from tinygemm(problem)
    operands = [problem.x, problem.weights.to(problem.x.dtype)]
    yield Contender(
        DENSE, torch.nn.functional.linear, operands, problem.expected, problem.tolerance
    )


def floor(problem: Problem) -> Iterator[Contender]:
    if not REHEARSAL:
        import read_floor

        yield from read_floor.contenders(sum(tensor.nbytes for tensor in problem.tensors()))


def run(
    suite: str, cases: Sequence[Case], *fields: Callable[[Problem], Iterator[Contender]]
) -> Iterator[Result]:
    # Many rows bring the card to its power limit, and its clock stays low for a while after.
    time.sleep(0 if REHEARSAL else 3)
    for case in sorted(rehearsed_cases(cases), key=lambda case: case.rows):
        problem = Problem(case)
        yield from measure(suite, str(case), (c for field in fields for c in field(problem)))


def gemv() -> Iterator[Result]:
    cases = [Case(*shape, dtype=t) for t in (torch.bfloat16, torch.float16) for shape in SHAPES]
    return run("gemv", cases, quantised, options, yardsticks, floor)


def rows() -> Iterator[Result]:
    cases = [Case(*shape, rows=count) for shape in LAYERS for count in ROWS]
    return run("rows", cases, quantised, options, humming, yardsticks, floor)


def between() -> Iterator[Result]:
    """Just past each of those row counts, where a tile is emptiest, and then far beyond them."""
    counts = [2, 3, 5, 9, 17, 33, 65, 97, 129, 193, 257, 512, 1024, 2048]
    cases = [Case(*shape, rows=count) for shape in LAYERS for count in counts]
    return run("between", cases, quantised, fused)


def small() -> Iterator[Result]:
    shapes = [(128, 896), (512, 3584)]
    cases = [Case(*shape, rows=count) for shape in shapes for count in ROWS]
    return run("small", cases, quantised)


def elsewhere() -> Iterator[Result]:
    """One step away from the tuned cases, in each direction."""
    tuned = Case(14336, 4096)
    cases = [
        replace(tuned, dtype=torch.float32),
        replace(tuned, quant_type="fp4"),
        replace(tuned, nested=False),
        replace(tuned, blocksize=32),
        replace(tuned, blocksize=128),
        Case(18944, 3584),
        Case(13824, 5120),
        Case(4096, 11008),
        Case(14330, 4096),
        Case(4100, 4096),
        Case(4096, 4112),
    ]
    cases = [replace(case, rows=count) for count in (1, 4, 9, 32, 64, 256) for case in cases]
    # Only one row: with more, an odd N makes bitsandbytes 0.50 store to a misaligned address.
    cases.append(Case(14331, 4096))
    return run("elsewhere", cases, quantised, fused, floor)


def drawn() -> Iterator[Result]:
    """Seeded random calls, of those that matmul_4bit takes."""
    pick = random.Random(0).choice
    cases: list[Case] = []
    while len(cases) < 300:
        case = Case(
            pick([8, 64, 128, 256, 512, 1000, 1024, 2048, 3072, 4096, 5120, 11008, 32000]),
            pick(DRAWN_INPUTS),
            pick([1, 2, 3, 4, 5, 8, 9, 12, 16, 17, 24, 32, 33, 48, 64, 100, 200, 256, 400, 1024]),
            pick(list(DTYPE_NAMES)),
            pick(["nf4", "fp4"]),
            pick([32, 64, 64, 128]),
            pick([False, True]),
        )
        x = torch.empty(0, case.inputs, dtype=case.dtype, device=DEVICE)
        if case.rows <= warpsafe.max_rows(x, blocksize=case.blocksize) and case not in cases:
            cases.append(case)
    return run("drawn", cases, matmuls)
