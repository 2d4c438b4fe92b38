"""Compares the ROCm library of a bitsandbytes wheel, named by BITSANDBYTES, with plain Python."""

import ctypes
import os
import random
import struct
import unittest

from hip import download, upload

# From the QLoRA paper, and the FP4 values of bitsandbytes' documentation.
# fmt: off
CODES = {
    "nf4": [-1.0, -0.6961928, -0.5250731, -0.3949175, -0.2844414, -0.1847734, -0.0910500, 0.0,
            0.0795803, 0.1609302, 0.2461123, 0.3379152, 0.4407098, 0.5626170, 0.7229568, 1.0],
    "fp4": [sign * size / 12 for sign in (1, -1) for size in (0, 0.0625, 8, 12, 4, 6, 2, 3)],
}
# fmt: on
PRECISIONS = {"fp32": 2**-20, "fp16": 2**-10, "bf16": 2**-7}

# ctypes would bind every name at once, and the BLAS libraries beside this one are empty.
dlopen = ctypes.CDLL(None).dlopen
dlopen.restype = ctypes.c_void_p
library = ctypes.CDLL("", handle=dlopen(os.environ["BITSANDBYTES"].encode(), os.RTLD_LAZY))


def to_device(dtype, values):
    if dtype == "bf16":
        return upload("H", [struct.unpack("I", struct.pack("f", v))[0] >> 16 for v in values])
    return upload("f" if dtype == "fp32" else "e", values)


def to_host(dtype, count, pointer):
    if dtype == "bf16":
        bits = download("H", count, pointer)
        return [struct.unpack("f", struct.pack("I", word << 16))[0] for word in bits]
    return download("f" if dtype == "fp32" else "e", count, pointer)


def noise(count):
    """Exact in every type."""
    return [random.randint(-255, 255) / 64 for _ in range(count)]


def decoded(kind, packed, scales, block):
    codes = [code for byte in packed for code in (byte >> 4, byte & 15)]
    return [CODES[kind][code] * scales[index // block] for index, code in enumerate(codes)]


class Library(unittest.TestCase):
    def setUp(self):
        random.seed(1)

    def check_quantiser(self, dtype, kind, block):
        count = 3 * 4096
        values = noise(count)
        scales, packed = upload("f", [0] * (count // block)), upload("B", [0] * (count // 2))
        quantise = library[f"cquantize_blockwise_{dtype}_{kind}"]
        quantise(None, to_device(dtype, values), scales, packed, block, count)
        largest = [max(map(abs, values[at : at + block])) for at in range(0, count, block)]
        self.assertEqual(download("f", count // block, scales), largest)
        found = decoded(kind, download("B", count // 2, packed), largest, block)
        for index, value in enumerate(values):
            nearest = min(abs(code * largest[index // block] - value) for code in CODES[kind])
            self.assertLess(abs(found[index] - value), nearest + 1e-4)

        restored = to_device(dtype, [0] * count)
        dequantise = library[f"cdequantize_blockwise_{dtype}_{kind}"]
        dequantise(None, packed, scales, restored, block, count, None)
        for value, exact in zip(to_host(dtype, count, restored), found):
            self.assertLessEqual(abs(value - exact), PRECISIONS[dtype] * abs(exact) + 1e-6)

    def test_quantisers(self):
        for dtype in PRECISIONS:
            for kind in CODES:
                for block in (64, 128, 256, 1024, 4096):
                    with self.subTest(dtype=dtype, kind=kind, block=block):
                        self.check_quantiser(dtype, kind, block)

    def check_gemv(self, dtype, kind, rows, inputs):
        x = noise(inputs)
        packed = [random.randrange(256) for _ in range(rows * inputs // 2)]
        scales = [random.randint(1, 64) / 64 for _ in range(rows * inputs // 64)]
        y = to_device(dtype, [0] * rows)
        weights = (upload("B", packed), upload("f", scales), upload("f", CODES[kind]))
        gemv = library[f"cgemm_4bit_inference_naive_{dtype}"]
        gemv(rows, 1, inputs, to_device(dtype, x), *weights, y, rows, inputs // 2, rows, 64, None)
        dense = decoded(kind, packed, scales, 64)
        for row, found in enumerate(to_host(dtype, rows, y)):
            terms = [a * b for a, b in zip(x, dense[row * inputs :])]
            spread = 4 * sum(term * term for term in terms) ** 0.5 + abs(sum(terms))
            self.assertLess(abs(found - sum(terms)), PRECISIONS[dtype] * spread)

    def test_gemv(self):
        # With rows left over in the last block, the library reads past the end of its scales.
        for dtype in PRECISIONS:
            for kind in CODES:
                for rows, inputs in ((64, 64), (36, 4096), (132, 1088)):
                    with self.subTest(dtype=dtype, kind=kind, rows=rows, inputs=inputs):
                        self.check_gemv(dtype, kind, rows, inputs)


if __name__ == "__main__":
    unittest.main()
