from collections.abc import Callable
from typing import Any

class Error(ValueError):
    status: int

# The functions of bindings/anc.i, which check their own arguments.
def __getattr__(name: str) -> Callable[..., Any]: ...
