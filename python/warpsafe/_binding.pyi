from torch import Tensor

def try_gemv_4bit(
    A: Tensor,
    B: Tensor,
    state: object,
    bias: Tensor | None,
    code: Tensor | None,
    max_rows: int | None,
    portable: bool,
    dependent_launch: bool,
    /,
) -> Tensor | None: ...
def row_limit(device: int, inputs: int, blocksize: int, portable: bool, /) -> int: ...
