"""Checks a contender's result, then times it."""

import functools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor

import warpsafe
from results import Result

DEVICE = warpsafe.DEVICE_TYPE
REHEARSAL = DEVICE == "cpu"
REPEATS = 9
DTYPE_NAMES = {torch.bfloat16: "bf16", torch.float16: "fp16", torch.float32: "fp32"}

_MAX_LAUNCHES = 200  # Enough to hide the start of a graph behind even an empty kernel.
_INPUT_BYTES = 2 << 30
_FLUSH_BYTES = 512 << 20  # Twice the largest last-level cache, MI300's.
_ALIGNMENT = 512  # As PyTorch's allocator gives.

T = TypeVar("T")


def rehearsed_cases(cases: Sequence[T]) -> Sequence[T]:
    return [cases[0], cases[-1]] if REHEARSAL else cases


def rehearsed_size(size: int) -> int:
    return 128 if REHEARSAL else size


@dataclass(frozen=True)
class Contender:
    """`call(*inputs)` must come within `tolerance` of `expected`, unless that is None."""

    name: str
    call: Callable[..., Tensor]
    inputs: Sequence[Tensor]
    expected: Tensor | None = None
    tolerance: float = 0.0

    def check(self, found: Tensor) -> float | None:
        if self.expected is None:
            return None
        if found.shape != self.expected.shape:
            raise RuntimeError(f"wrong result: its shape is {list(found.shape)}")
        if self.tolerance == 0:
            if not torch.equal(found, self.expected):
                raise RuntimeError("wrong result: it differs from the reference")
            return 0.0
        expected = self.expected.double()
        error = float((found.double() - expected).norm() / expected.norm())
        if not error <= self.tolerance:
            raise RuntimeError(f"wrong result: error {error:.2g}, tolerance {self.tolerance:.2g}")
        return error


def eager(contender: Contender, calls: int = 1000, repeats: int = REPEATS) -> float:
    """Microseconds a call from a Python loop, the device's work included."""
    call, inputs = contender.call, contender.inputs
    calls = 1 if REHEARSAL else calls
    times: list[float] = []
    for _ in range(1 if REHEARSAL else repeats):
        _synchronize()
        start = time.perf_counter()
        for _ in range(calls):
            call(*inputs)
        _synchronize()
        times.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(times)


def cold(contender: Contender) -> float:
    """Microseconds a launch in a graph, each launch on its own inputs, from a flushed cache."""
    if REHEARSAL:
        contender.check(contender.call(*_copies(contender.inputs)[-1]))
        return eager(contender)
    return replayed(contender, _copies(contender.inputs))


def replayed(contender: Contender, input_sets: Sequence[Sequence[Tensor]]) -> float:
    """Microseconds a call in a graph that holds one call for each set of inputs."""
    stream, flush, keeper = _graph_resources()
    graph = torch.cuda.CUDAGraph()
    times: list[float] = []
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        contender.call(*input_sets[0])  # Libraries set up for each stream on first use.
        # Not torch.cuda.graph, which empties the allocator's cache each time.
        graph.capture_begin(pool=keeper.pool())
        try:
            for inputs in input_sets:
                found = contender.call(*inputs)
        finally:
            graph.capture_end()
        graph.replay()
        for _ in range(REPEATS):
            start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
            flush.sum()  # Reading leaves no dirty lines for the timed launches to write back.
            start.record()
            graph.replay()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1e3 / len(input_sets))
    contender.check(found)
    return statistics.median(times)


def measure(
    suite: str,
    case: str,
    contenders: Iterable[Contender],
    timer: Callable[[Contender], float] = cold,
) -> Iterator[Result]:
    """One result for each name: the fastest of the contenders that share it."""
    best: dict[str, Result] = {}
    for contender in contenders:
        try:
            error = contender.check(contender.call(*(t.clone() for t in contender.inputs)))
            result = Result(suite, case, contender.name, round(timer(contender), 3), error)
        except (RuntimeError, ImportError) as failure:  # A peer may not support this device.
            if isinstance(failure, torch.AcceleratorError):  # Nothing can run after a fault.
                raise RuntimeError(f"{contender.name} faulted at {case}") from failure
            result = Result(suite, case, contender.name, problem=str(failure).partition("\n")[0])
        earlier = best.get(contender.name, result)
        best[contender.name] = min(result, earlier, key=lambda r: r.microseconds or 0)
    yield from best.values()


def _synchronize() -> None:
    if not REHEARSAL:
        torch.cuda.synchronize()


@functools.cache
def _arena() -> Tensor:
    return torch.empty(1 << 20 if REHEARSAL else _INPUT_BYTES, dtype=torch.uint8, device=DEVICE)


def _copies(inputs: Sequence[Tensor]) -> list[tuple[Tensor, ...]]:
    """As many copies of the inputs as fit. The next call overwrites them."""
    pitches = [-(-tensor.nbytes // _ALIGNMENT) * _ALIGNMENT for tensor in inputs]
    count = min(_MAX_LAUNCHES, _arena().numel() // sum(pitches))
    sets = _arena()[: count * sum(pitches)].view(count, -1)
    columns = []
    for tensor, room in zip(inputs, sets.split(pitches, dim=1), strict=True):
        copies = room[:, : tensor.nbytes].view(tensor.dtype).view(count, *tensor.shape)
        columns.append(copies.copy_(tensor).unbind())
    return list(zip(*columns, strict=True))


@functools.cache
def _graph_resources() -> tuple[torch.cuda.Stream, Tensor, torch.cuda.CUDAGraph]:
    """A stream, memory whose reading flushes the cache, and a graph that keeps one pool alive."""
    flush = torch.zeros(_FLUSH_BYTES // 4, device=DEVICE)
    keeper = torch.cuda.CUDAGraph()
    with torch.cuda.graph(keeper):
        flush[:1].sum()
    return torch.cuda.Stream(), flush, keeper
