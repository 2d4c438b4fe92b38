from torch import Tensor

def try_gemv_4bit(
    A: Tensor,
    B: Tensor,
    state: object,
    bias: Tensor | None,
    code: Tensor | None,
    max_rows: int,
    portable: bool,
    dependent_launch: bool,
    /,
) -> Tensor | None: ...
