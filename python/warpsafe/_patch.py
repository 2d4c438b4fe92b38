"""Routes xgrammar and bitsandbytes through warpsafe, and back."""

import sys
import warnings
from types import ModuleType

import torch

from ._library import SIMULATED


def _rebind(old: object, new: object) -> None:
    """Replaces a function in every module that holds it, under whatever name."""
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            # Plain attribute access would make a lazy module load.
            names = object.__getattribute__(module, "__dict__")
            if str(names.get("__name__")).partition(".")[0] != "warpsafe":
                names.update({name: new for name, value in list(names.items()) if value is old})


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
    from . import _xgrammar

    _warn_if_gpus_are_left_out()
    _xgrammar.redirect()


def unpatch_xgrammar() -> None:
    """Undoes :func:`patch_xgrammar`."""
    from . import _xgrammar

    _xgrammar.restore()


def patch_bitsandbytes() -> None:
    """Routes ``Linear4bit``, ``matmul_4bit`` and ``gemv_4bit`` through warpsafe.

    Tensors on other kinds of device stay with bitsandbytes, as do the calls that
    :func:`matmul_4bit` leaves to it.
    """
    from . import _bitsandbytes as functions

    _warn_if_gpus_are_left_out()
    _rebind(functions.original_gemv_4bit, functions.gemv_4bit)
    _rebind(functions.original_matmul_4bit, functions.matmul_4bit)


def unpatch_bitsandbytes() -> None:
    """Undoes :func:`patch_bitsandbytes`."""
    from . import _bitsandbytes as functions

    _rebind(functions.gemv_4bit, functions.original_gemv_4bit)
    _rebind(functions.matmul_4bit, functions.original_matmul_4bit)
