"""Loads the operators, and tells torch.compile what they return."""

import json
from importlib.resources import files

import torch
from torch import Tensor
from torch._C import _is_torch_function_mode_enabled, _len_torch_dispatch_stack
from torch.autograd import profiler
from torch.compiler import is_compiling

_record = json.loads((files("warpsafe") / "warpsafe-targets.json").read_text())

#: The architectures that this build holds code for.
ARCHITECTURES: tuple[str, ...] = tuple(target["name"] for target in _record["targets"])
SIMULATED: bool = _record["backend"] == "SIM"
#: Where tensors must be: "cuda", which in PyTorch includes ROCm, or "cpu" for the simulator.
DEVICE_TYPE: str = "cpu" if SIMULATED else "cuda"

_torch_backend = "HIP" if torch.version.hip else "CUDA" if torch.version.cuda else "the CPU"
if not SIMULATED and _record["backend"] != _torch_backend:
    raise ImportError(
        f"warpsafe was built for {_record['backend']} ({', '.join(ARCHITECTURES)}), but PyTorch "
        f"{torch.__version__} for {_torch_backend}; install the matching PyTorch, or reinstall "
        "warpsafe with other WARPSAFE_ARCHITECTURES"
    )

from ._binding import try_gemv_4bit as try_gemv_4bit  # noqa: E402 (Loading it needs the check.)

ops = torch.ops.warpsafe
# PyTorch is retiring TorchScript.
_is_jit_tracing = getattr(torch._C, "_is_tracing", lambda: False)


def select_simulator(architecture: str) -> None:
    """Runs this thread's later calls on "sim32" or "sim64". The build's first is the default."""
    if not SIMULATED or architecture not in ARCHITECTURES:
        raise ValueError(
            f"architecture is {architecture!r}; expected a simulator of this build, which has "
            f"{', '.join(ARCHITECTURES)}"
        )
    ops._select_simulator(ARCHITECTURES.index(architecture))


def is_observed() -> bool:
    """Whether a compiler, tracer, mode or profiler expects to see each operator call."""
    return bool(
        is_compiling()
        or _len_torch_dispatch_stack()
        or _is_torch_function_mode_enabled()
        or _is_jit_tracing()
        or profiler._is_profiler_enabled
    )


def _check_one_device(operator: torch._ops.OpOverload, *arguments: object) -> None:
    # One meta tensor is enough to bring a call here, where real ones would be left untouched.
    names = (argument.name for argument in operator._schema.arguments)
    tensors = [(n, a) for n, a in zip(names, arguments, strict=False) if isinstance(a, Tensor)]
    leader_name, leader = tensors[0]
    for name, tensor in tensors:
        if tensor.device != leader.device:
            raise RuntimeError(
                f"{name} is on {tensor.device}; expected {leader.device}, the device of "
                f"{leader_name}"
            )


@torch.library.register_fake("warpsafe::logits_bitmask")
def _(*arguments: object) -> None:
    _check_one_device(ops.logits_bitmask.default, *arguments)


@torch.library.register_fake("warpsafe::apply_token_bitmask_inplace")
def _(*arguments: object) -> None:
    _check_one_device(ops.apply_token_bitmask_inplace.default, *arguments)


@torch.library.register_fake("warpsafe::gemv_4bit")
def _(A: Tensor, B: Tensor, outputs: int, inputs: int, *others: object) -> Tensor:
    _check_one_device(ops.gemv_4bit.default, A, B, outputs, inputs, *others)
    torch._check(
        A.shape[-1] == inputs,
        lambda: f"A has shape {list(A.shape)}; expected a last extent of {inputs}",
    )
    return A.new_empty((*A.shape[:-1], outputs))
