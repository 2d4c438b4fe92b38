"""Whether a call may go around PyTorch's dispatcher. Only private names tell that quickly."""

import torch
from torch.compiler import is_compiling

try:
    from torch._C import _is_torch_function_mode_enabled, _len_torch_dispatch_stack
    from torch.autograd import profiler

    _CAN_TELL = hasattr(profiler, "_is_profiler_enabled")
except ImportError:
    _CAN_TELL = False

# PyTorch is retiring TorchScript.
_is_jit_tracing = getattr(getattr(torch, "jit", None), "is_tracing", lambda: False)
_is_jit_tracing = getattr(torch._C, "_is_tracing", _is_jit_tracing)


def is_observed() -> bool:
    """Whether a compiler, tracer, mode or profiler may expect to see each operator call."""
    return bool(
        not _CAN_TELL
        or is_compiling()
        or _len_torch_dispatch_stack()
        or _is_torch_function_mode_enabled()
        or _is_jit_tracing()
        or profiler._is_profiler_enabled
    )
