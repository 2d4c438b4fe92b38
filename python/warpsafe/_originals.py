"""bitsandbytes' own functions. Imported before any is replaced, and only when one is needed."""

import bitsandbytes

original_gemv_4bit = bitsandbytes.functional.gemv_4bit
original_matmul_4bit = bitsandbytes.matmul_4bit
