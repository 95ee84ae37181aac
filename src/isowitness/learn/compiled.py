"""How the inner loops are compiled to vector instructions."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import numba

from isowitness.common.files import compute_digest

# Sums may be reordered, and no value is NaN or infinite. Approximate division is not allowed: with
# it, results would depend on where arrays lie in memory, and differ from run to run.
FASTMATH_FLAGS = {"reassoc", "contract", "nsz", "nnan", "ninf"}
SOURCE_DIGEST = compute_digest(
    [path.read_text() for path in sorted(Path(__file__).parent.glob("*.py"))]
)


def compiled[Function: Callable[..., object]](function: Function) -> Function:
    """For a function that compiled code calls. It becomes part of its caller."""
    return cast(Function, numba.njit(function, fastmath=FASTMATH_FLAGS, error_model="numpy"))


def compiled_once[Function: Callable[..., object]](function: Function) -> Function:
    """For a function that Python calls. Its machine code is kept on disk for later jobs."""
    # Numba caches by this name, and would miss a change in another file that the function calls.
    function.__qualname__ += f"_{SOURCE_DIGEST}"
    return cast(
        Function, numba.njit(function, cache=True, fastmath=FASTMATH_FLAGS, error_model="numpy")
    )
