"""Compiles xgrammar's Triton kernel for gfx942: compile_triton.py KERNEL_FILE FOLDER."""

import runpy
import sys
from pathlib import Path
from unittest.mock import MagicMock

import triton
from triton.backends.compiler import GPUTarget

sys.modules["torch"] = MagicMock()  # Only the launcher beside the kernel uses it.
kernel = runpy.run_path(sys.argv[1])["apply_token_bitmask_inplace_kernel"]
del sys.modules["torch"]

types = ["*fp32", "*i32", "constexpr", "i32", "i32", "i32", "i32", "constexpr", "constexpr"]
constants = {"indices_ptr": None, "NUM_SMS": 8, "BLOCK_SIZE": 4096}
source = triton.compiler.ASTSource(kernel, dict(zip(kernel.arg_names, types)), constants)
for waves in (16, 32):
    made = triton.compile(source, GPUTarget("hip", "gfx942", 64), {"num_warps": waves})
    Path(sys.argv[2], f"{waves}-{made.metadata.shared}.hsaco").write_bytes(made.asm["hsaco"])
