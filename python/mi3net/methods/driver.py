"""The one sequence that every method follows: prepare, estimate, admit, run, record."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import ClassVar

from ..data.expression import Dataset, Expression
from ..data.prepare import prepare
from ..data.record import recorded_objects
from ..execution.budget import Estimate, admit, resident_bytes
from ..execution.runner import Runner
from ..execution.threads import one_blas_thread
from ..results.base import Result
from ..settings import JobSettings


class Job[Settings: JobSettings, Found: Result](ABC):
    """One method on one expression matrix.

    A subclass's constructor refuses data that the method cannot use. It also replaces, in ``settings``, the
    options whose values depend on the data.
    """

    # The public function's name, which results and checkpoints record.
    name: ClassVar[str]
    # How to make the job smaller, for the message that refuses it.
    remedy: ClassVar[str]

    def __init__(self, expression: Expression, settings: Settings) -> None:
        self.expression, self.settings = expression, settings

    @abstractmethod
    def estimate(self, runner: Runner) -> Estimate:
        """The job's time and memory. What this computes on the way may be kept for ``run``."""

    @abstractmethod
    def run(self, runner: Runner) -> Found:
        """The result's own fields. The driver adds those that every result has."""


def drive[Settings: JobSettings, Found: Result](
    kind: type[Job[Settings, Found]], dataset: Dataset, settings: Settings
) -> Found | Estimate:
    """Run a method on the data or, in a dry run, only estimate it."""
    with one_blas_thread():
        expression = prepare(
            dataset, settings, min_samples=settings.fewest_samples, wants_log=settings.takes_values_as_given
        )
        job = kind(expression, settings)
        with Runner(job.name, job.expression, job.settings) as runner:
            estimate = job.estimate(runner)
            if settings.dry_run:
                return estimate
            admit(estimate, settings, job.remedy, held_bytes=resident_bytes(job.expression))
            found = job.run(runner)
    return replace(
        found,
        method=job.name,
        params=job.settings.params() | recorded_objects(dataset, settings),
        unit=job.settings.unit or "",
        n_samples=job.expression.n_samples,
        samples=job.expression.samples,
        probes=job.expression.probes,
        dropped=job.expression.dropped,
        symbols=job.expression.symbols,
        notes=list(job.expression.notes),
    )
