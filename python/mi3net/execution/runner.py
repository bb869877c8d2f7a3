"""Runs a job's blocks and hands back their results in order."""

import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any, Self, TypeVar

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from .. import interrupt
from ..data.expression import Expression
from ..messages import InputError
from ..settings import JobSettings
from .checkpoint import Checkpoint
from .progress import progress_meter
from .stage import Arrays, Stage, spans

__all__ = ["Arrays", "Runner", "Stage", "signed_spans", "spans"]

Block = TypeVar("Block")

# Blocks in flight per worker: enough to stay busy behind a slow block, few enough to bound memory.
_QUEUE_DEPTH = 4


class Threads:
    """Blocks on this machine's cores."""

    def __init__(self, n_jobs: int | None) -> None:
        if n_jobs == 0:
            raise InputError("n_jobs must be at least 1, or -1 for all cores.")
        process = psutil.Process()
        cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
        self.size = cores if n_jobs in (None, -1) else n_jobs
        self.cores = min(self.size, cores)
        self._stopped = threading.Event()
        self._pool = ThreadPoolExecutor(self.size, initializer=interrupt.watch, initargs=(self._stopped,))

    def begin_stage(self) -> None:
        """Threads share their data as it is."""

    def submit(self, function: Callable[..., Arrays], *arguments: Any) -> Any:
        return self._pool.submit(function, *arguments)

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)


class Runner:
    """The workers, checkpoint and progress of one job. Use it as a context manager.

    Blocks must not depend on the number of workers: then neither do results, and a checkpoint
    resumes anywhere. While a runner is open, BLAS uses one thread per caller.
    """

    def __init__(self, method: str, expression: Expression, settings: JobSettings) -> None:
        self._progress = settings.progress
        self._job = (method, expression, settings)
        self._workers: Any
        if settings.client is None:
            self._workers = Threads(settings.n_jobs)
        else:
            from .cluster import Cluster

            self._workers = Cluster(settings.client)

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        """Opened by the first stage, so that a job which is refused at once leaves no folder."""
        method, expression, settings = self._job
        if settings.checkpoint is None or settings.dry_run:
            return None
        return Checkpoint(settings.checkpoint, method, expression, settings)

    @property
    def cores(self) -> int:
        return self._workers.cores

    def __enter__(self) -> Self:
        import scipy.linalg.cython_blas  # noqa: F401  (Numba's BLAS must be loaded to be limited)

        self._stack = ExitStack()
        self._stack.enter_context(threadpool_limits(1, user_api="blas"))
        self._stack.callback(self._workers.close)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._stack.close()
        if isinstance(error, InputError) and (opened := vars(self).get("_checkpoint")):
            opened.release()

    def run(
        self,
        stage: Stage,
        shared: Sequence[Any],
        blocks: Sequence[Block],
        costs: Sequence[float] | None = None,
    ) -> Iterator[tuple[Block, Arrays]]:
        """Yield ``(block, stage.function(*shared, block))`` for every block. An error in one fails the job.

        Each object in ``shared`` goes to a Dask worker once, however many stages use it, so it must not
        change afterwards. ``costs`` only weigh the blocks in the progress bar.
        """
        if not len(blocks):
            return
        self._workers.begin_stage()
        submit = partial(self._workers.submit, stage.function, *shared)
        saved = self._checkpoint and self._checkpoint.blocks(
            stage, shared, blocks[0], lambda block: _wait(submit(block), lambda: None)
        )
        weights = np.ones(len(blocks)) if costs is None else np.asarray(costs, dtype=float)
        shares = np.cumsum(weights) / (weights.sum() or 1)
        pending: deque[tuple[Block, Any]] = deque()
        with progress_meter(stage.title, self._progress) as advance:
            started = 0
            for done in range(len(blocks)):
                while started < len(blocks) and len(pending) < _QUEUE_DEPTH * self._workers.size:
                    kept = saved.load(blocks[started]) if saved else None
                    pending.append((blocks[started], submit(blocks[started]) if kept is None else kept))
                    started += 1
                block, result = pending.popleft()
                if not isinstance(result, tuple):
                    result = _wait(result, partial(advance, shares[done - 1] if done else 0.0))
                    if saved:
                        saved.save(block, result)
                interrupt.check()
                advance(shares[done])
                yield block, result

    def gather(self, stage: Stage, shared: Sequence[Any], blocks: Sequence[Any]) -> Arrays:
        """``run``, with each output joined along its first axis."""
        results = (result for _, result in self.run(stage, shared, blocks))
        return tuple(np.concatenate(pieces) for pieces in zip(*results, strict=True))


def _wait(future: Any, tick: Callable[[], None]) -> Arrays:
    """Wake up often, so that Ctrl-C is seen on every platform and inside R."""
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not done.wait(0.1):
        interrupt.check()
        tick()
    return future.result()


def signed_spans(rows: np.ndarray, most: int) -> list[tuple[slice, int]]:
    """``spans`` with a checksum of their rows, so that a checkpoint serves a block only for the same rows."""
    return [(span, zlib.crc32(rows[span].tobytes())) for span in spans(len(rows), most)]
