"""Blocks on this machine's cores. Our threads are the only parallelism, so BLAS gets one thread in each."""

import math
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import proclimits
import psutil
from threadpoolctl import ThreadpoolController

from .. import interrupt
from ..messages import InputError
from .stage import Arrays

# Blocks in flight for each thread: enough to stay busy behind a slow block, few enough to bound memory.
QUEUE_DEPTH = 4
# The cores that Slurm, Grid Engine, LSF, PBS Pro and Torque have granted. Not every site enforces that.
_SCHEDULER_VARIABLES = ("SLURM_CPUS_PER_TASK", "NSLOTS", "LSB_DJOB_NUMPROC", "NCPUS", "PBS_NUM_PPN")

# One entry for each ``one_blas_thread`` that is open in this process. The first has the limits to restore.
_open_limits: list[Any] = []
_limits_lock = threading.Lock()


def usable_cores() -> int:
    """The fewest of what the affinity mask, a container's quota and a scheduler allow."""
    process = psutil.Process()
    limits = [len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()]
    limits.append(math.ceil(proclimits.get_cpu_limit() or 0))
    granted = (os.environ.get(name, "") for name in _SCHEDULER_VARIABLES)
    limits += [int(count) for count in granted if count.isdecimal()]
    return min(filter(None, limits), default=1)


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg.cython_blas  # noqa: F401  (Numba's BLAS must be loaded to be limited)

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to the calling thread. Every thread that computes must enter this itself.

    In MKL and in builds with OpenMP the limit belongs to the thread that sets it. In the others it belongs to
    the process, so it is lifted only when the last thread has left.
    """
    with _limits_lock:
        _open_limits.append(_libraries().limit(limits=1))
    try:
        yield
    finally:
        with _limits_lock:
            limit = _open_limits.pop()
            if not _open_limits:
                limit.restore_original_limits()


def compute(function: Callable[..., Arrays], *arguments: Any) -> Arrays:
    """One block, in a worker of any kind."""
    with one_blas_thread():
        return function(*arguments)


class Threads:
    """``cores`` is how many blocks can run at once, and ``capacity`` how many should be in flight."""

    def __init__(self, n_jobs: int | None) -> None:
        if n_jobs == 0:
            raise InputError("n_jobs must be at least 1, or -1 for all cores.")
        usable = usable_cores()
        size = usable if n_jobs is None or n_jobs == -1 else n_jobs
        self.cores, self.capacity = min(size, usable), QUEUE_DEPTH * size
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(size, initializer=interrupt.watch, initargs=(self._stopped,))

    def begin_stage(self) -> None:
        """Threads share their data as it is."""

    def submit(self, function: Callable[..., Arrays], *arguments: Any) -> Future[Arrays]:
        try:
            return self._pool.submit(compute, function, *arguments)
        except RuntimeError as error:  # there is no room for another thread's stack
            raise MemoryError from error

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
