"""Routes xgrammar and bitsandbytes through warpsafe, and back."""

import sys
import warnings
from types import ModuleType

import torch

from ._library import SIMULATED


def _rebind(name: str, old: object, new: object) -> None:
    """Replaces a function in every module that holds it, those that imported it by name too."""
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            # Plain attribute access would make a lazy module load.
            names = object.__getattribute__(module, "__dict__")
            if names.get(name) is old and not names["__name__"].startswith("warpsafe."):
                names[name] = new


def _warn_if_gpus_are_left_out() -> None:
    if SIMULATED and torch.cuda.is_available():
        warnings.warn(
            "this build of warpsafe is for the simulator, so no GPU tensor will reach it; "
            "reinstall it with WARPSAFE_ARCHITECTURES=native",
            stacklevel=3,
        )


def patch_xgrammar() -> None:
    """Routes ``xgrammar.apply_token_bitmask_inplace`` through warpsafe.

    Tensors on other kinds of device, and calls that name a ``backend``, stay with xgrammar.
    """
    from ._xgrammar import apply_token_bitmask_inplace, original_apply_token_bitmask_inplace

    _warn_if_gpus_are_left_out()
    name = "apply_token_bitmask_inplace"
    _rebind(name, original_apply_token_bitmask_inplace, apply_token_bitmask_inplace)


def unpatch_xgrammar() -> None:
    """Undoes :func:`patch_xgrammar`."""
    from ._xgrammar import apply_token_bitmask_inplace, original_apply_token_bitmask_inplace

    name = "apply_token_bitmask_inplace"
    _rebind(name, apply_token_bitmask_inplace, original_apply_token_bitmask_inplace)


def patch_bitsandbytes() -> None:
    """Routes ``Linear4bit``, ``matmul_4bit`` and ``gemv_4bit`` through warpsafe.

    Tensors on other kinds of device stay with bitsandbytes, as do the calls that
    :func:`matmul_4bit` leaves to it.
    """
    from . import _bitsandbytes as functions

    _warn_if_gpus_are_left_out()
    _rebind("gemv_4bit", functions.original_gemv_4bit, functions.gemv_4bit)
    _rebind("matmul_4bit", functions.original_matmul_4bit, functions.matmul_4bit)


def unpatch_bitsandbytes() -> None:
    """Undoes :func:`patch_bitsandbytes`."""
    from . import _bitsandbytes as functions

    _rebind("gemv_4bit", functions.gemv_4bit, functions.original_gemv_4bit)
    _rebind("matmul_4bit", functions.matmul_4bit, functions.original_matmul_4bit)
