"""Loads the operators, and tells torch.compile what they return."""

import json
from importlib.resources import files
from itertools import zip_longest

import torch
from torch import Tensor

from ._observers import is_observed as is_observed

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
if _record["backend"] == "HIP":
    # The module has no HIP runtime of its own, and calls the one that PyTorch has loaded.
    _built_for = (files("warpsafe") / "hip-major-version").read_text().strip()
    if str(torch.version.hip).partition(".")[0] != _built_for:
        raise ImportError(
            f"warpsafe was built with ROCm {_built_for}, but PyTorch has HIP {torch.version.hip}; "
            "reinstall warpsafe with ROCM_PATH naming a ROCm of that major version"
        )

from ._binding import try_gemv_4bit as try_gemv_4bit  # noqa: E402 (Loading it needs the check.)

ops = torch.ops.warpsafe


def select_simulator(architecture: str) -> None:
    """Runs this thread's later calls on "sim32" or "sim64". The build's first is the default."""
    if not SIMULATED or architecture not in ARCHITECTURES:
        raise ValueError(
            f"architecture is {architecture!r}; expected a simulator of this build, which has "
            f"{', '.join(ARCHITECTURES)}"
        )
    ops._select_simulator(ARCHITECTURES.index(architecture))


def _check_one_device(names: str, *arguments: object) -> None:
    # One meta tensor is enough to bring a call here, where real ones would be left untouched.
    named = zip_longest(names.split(), arguments, fillvalue="an argument")
    tensors = [(name, argument) for name, argument in named if isinstance(argument, Tensor)]
    leader_name, leader = tensors[0]
    for name, tensor in tensors:
        if tensor.device != leader.device:
            raise RuntimeError(
                f"{name} is on {tensor.device}; expected {leader.device}, the device of "
                f"{leader_name}"
            )


@torch.library.register_fake("warpsafe::logits_bitmask")
def _(*arguments: object) -> None:
    _check_one_device("logits bitmask token_mask d2t", *arguments)


@torch.library.register_fake("warpsafe::apply_token_bitmask_inplace")
def _(*arguments: object) -> None:
    _check_one_device("logits bitmask vocab_size indices row_map", *arguments)


@torch.library.register_fake("warpsafe::gemv_4bit")
def _(A: Tensor, B: Tensor, outputs: int, inputs: int, *others: object) -> Tensor:
    names = "A B absmax blocksize quant_type bias absmax_8bit absmax_code absmax_offset code"
    _check_one_device(names, A, B, *others)
    if A.shape[-1] != inputs:
        raise RuntimeError(f"A has shape {list(A.shape)}; expected a last extent of {inputs}")
    return A.new_empty((*A.shape[:-1], outputs))
