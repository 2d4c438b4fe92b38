"""As much of HIP as these checks need."""

import ctypes
import struct

runtime = ctypes.CDLL("libamdhip64.so", ctypes.RTLD_GLOBAL)
TO_DEVICE, TO_HOST = 1, 2


def must(error):
    if error != 0:
        raise RuntimeError(f"HIP error {error}")


def upload(code, values):
    """`code` is one of struct's format characters."""
    data = struct.pack(f"{len(values)}{code}", *values)
    pointer = ctypes.c_void_p()
    must(runtime.hipMalloc(ctypes.byref(pointer), ctypes.c_size_t(len(data))))
    must(runtime.hipMemcpy(pointer, data, ctypes.c_size_t(len(data)), TO_DEVICE))
    return pointer


def download(code, count, pointer):
    data = ctypes.create_string_buffer(struct.calcsize(code) * count)
    must(runtime.hipMemcpy(data, pointer, ctypes.c_size_t(len(data)), TO_HOST))
    return list(struct.unpack(f"{count}{code}", data))
