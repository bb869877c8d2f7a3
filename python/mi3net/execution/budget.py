"""What a job will cost, and whether it may start."""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np

from ..data.expression import Expression
from ..data.memory import check_memory
from ..messages import InputError, tell
from ..settings import JobSettings
from .threads import one_blas_thread

# A job estimated to take longer says so before it starts.
LONG_SECONDS = 30
# What Python and the libraries take, before any data are read.
_PROGRAM_BYTES = 350_000_000


@dataclass(frozen=True)
class Estimate:
    """The size of a job, as ``dry_run=True`` returns it."""

    work: str
    seconds: float
    memory_bytes: int
    cores: int

    def __str__(self) -> str:
        return (
            f"{self.work}: about {duration(self.seconds)} on {self.cores} core{'s' * (self.cores > 1)}, "
            f"with {self.memory_bytes / 1e9:,.1f} GB of memory."
        )


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"


@cache
def product_rate() -> float:
    """Float32 matrix-product flops per second on one core of this machine."""
    matrix = np.ones((384, 384), dtype=np.float32)
    times = []
    with one_blas_thread():
        for _ in range(4):
            start = time.perf_counter()
            matrix @ matrix.copy()
            times.append(time.perf_counter() - start)
    return 2 * len(matrix) ** 3 / min(times)


def resident_bytes(expression: Expression) -> int:
    """The memory that the program and its input take before any work."""
    matrix = expression.matrix
    parts = [matrix] if isinstance(matrix, np.ndarray) else [matrix.data, matrix.indices]
    return _PROGRAM_BYTES + sum(part.nbytes for part in parts)


def admit(estimate: Estimate, settings: JobSettings, remedy: str, held_bytes: int = 0) -> None:
    """Refuse a job that is too large, with ``remedy`` (the ways to shrink it), and announce a long one.

    ``held_bytes`` is the part of the estimated memory that is taken already.
    """
    if estimate.seconds > settings.max_hours * 3600:
        raise InputError(
            f"{estimate} That is past the limit of {settings.max_hours:g} hours. {remedy} "
            "Or run it on a cluster with client, or raise max_hours and set checkpoint."
        )
    check_memory(estimate.memory_bytes - held_bytes, estimate.work, remedy)
    if estimate.seconds > LONG_SECONDS and settings.progress:
        tell(str(estimate))
