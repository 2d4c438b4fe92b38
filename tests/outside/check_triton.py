"""Launches what compile_triton.py left in the folder that TRITON_KERNELS names."""

import ctypes
import math
import os
import random
import unittest
from pathlib import Path

from hip import download, must, runtime, upload

ROWS, VOCABULARY = 3, 50257
WORDS = (VOCABULARY + 31) // 32


def launch(waves, logits, mask):
    (path,) = Path(os.environ["TRITON_KERNELS"]).glob(f"{waves}-*.hsaco")
    shared_bytes = int(path.stem.partition("-")[2])
    module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
    must(runtime.hipModuleLoadData(ctypes.byref(module), path.read_bytes()))
    name = b"apply_token_bitmask_inplace_kernel"
    must(runtime.hipModuleGetFunction(ctypes.byref(kernel), module, name))
    sizes = map(ctypes.c_int, (ROWS, VOCABULARY, VOCABULARY, WORDS))
    # Triton adds two pointers of its own, which this kernel does not use.
    arguments = [logits, mask, *sizes, ctypes.c_void_p(), ctypes.c_void_p()]
    pointers = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    return runtime.hipModuleLaunchKernel(
        kernel, 8, 1, 1, 64 * waves, 1, 1, shared_bytes, None, pointers, None
    )


class Bitmask(unittest.TestCase):
    def setUp(self):
        random.seed(1)
        self.words = [random.getrandbits(32) for _ in range(ROWS * WORDS)]
        self.logits = upload("f", range(ROWS * VOCABULARY))

    def test_16_waves_a_block_are_right(self):
        must(launch(16, self.logits, upload("I", self.words)))
        expected = [
            row * VOCABULARY + token
            if self.words[row * WORDS + token // 32] >> token % 32 & 1
            else -math.inf
            for row in range(ROWS)
            for token in range(VOCABULARY)
        ]
        self.assertTrue(download("f", ROWS * VOCABULARY, self.logits) == expected)

    def test_32_waves_a_block_are_refused(self):
        self.assertNotEqual(launch(32, self.logits, upload("I", self.words)), 0)


if __name__ == "__main__":
    unittest.main()
