"""warpsafe's kernels for PyTorch, in place of xgrammar's, TensorRT-LLM's and bitsandbytes'.

Importing the package registers the operators in ``torch.ops.warpsafe``.
"""

from importlib.metadata import version

from ._bitmask import apply_token_bitmask_inplace
from ._gemv import MAX_ROWS, gemv_4bit, matmul_4bit, max_rows
from ._library import ARCHITECTURES, DEVICE_TYPE, select_simulator
from ._patch import patch_bitsandbytes, patch_xgrammar, unpatch_bitsandbytes, unpatch_xgrammar

__version__ = version("warpsafe")

__all__ = [
    "ARCHITECTURES",
    "DEVICE_TYPE",
    "MAX_ROWS",
    "apply_token_bitmask_inplace",
    "gemv_4bit",
    "matmul_4bit",
    "max_rows",
    "patch_bitsandbytes",
    "patch_xgrammar",
    "select_simulator",
    "unpatch_bitsandbytes",
    "unpatch_xgrammar",
]
