"""Runs a job's blocks and hands back their results in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from .. import interrupt
from ..data.expression import Expression
from ..messages import InputError
from ..settings import JobSettings
from .checkpoint import Checkpoint
from .cluster import Cluster
from .progress import progress_meter
from .stage import Arrays, Stage
from .threads import Threads


class Runner:
    """The workers, checkpoint and progress of one job. Use it as a context manager.

    Blocks must not depend on the number of workers: then neither do results, and a checkpoint
    resumes anywhere.
    """

    def __init__(self, method: str, expression: Expression, settings: JobSettings) -> None:
        self._progress = settings.progress
        self._job = (method, expression, settings)
        self._workers = Threads(settings.n_jobs) if settings.client is None else Cluster(settings.client)
        self.cores = self._workers.cores
        if settings.dry_run and settings.client is not None:  # an estimate must not wait for workers
            self._workers.close()
            self._workers = Threads(settings.n_jobs)

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        """Opened by the first stage, so that a job which is refused at once leaves no folder."""
        method, expression, settings = self._job
        if settings.checkpoint is None or settings.dry_run:
            return None
        return Checkpoint(settings.checkpoint, method, expression, settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        self._workers.close()
        if isinstance(error, InputError) and (opened := vars(self).get("_checkpoint")):
            opened.release()

    def run[Block](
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
                while started < len(blocks) and len(pending) < self._workers.capacity:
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


def _wait(future: Any, tick: Callable[[], object]) -> Arrays:
    """Wake up often, so that Ctrl-C is seen on every platform and inside R."""
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not done.wait(0.1):
        interrupt.check()
        tick()
    return future.result()
