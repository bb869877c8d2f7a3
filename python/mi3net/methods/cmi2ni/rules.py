"""The options that decide a network, in a form that can travel to a worker."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ... import interrupt
from ...common_options import Transform
from ...estimators.transforms import NATS_PER
from ...execution.stage import Arrays, Stage
from .options import Cmi2niSettings

# In nats. It is also the least that the default threshold can be.
PAPER_THRESHOLD = 0.03

# The default limits on the tests at orders 1, 2, and 3 or more. The higher the order, the more a test costs
# and the less it removes.
_BUDGETS = (1e11, 1e10, 1e9)

# A function that computes the blocks of a stage: ``Runner.run``, or ``run_here``.
Run = Callable[..., Iterator[tuple[Any, Arrays]]]


@dataclass(frozen=True)
class Rules:
    threshold: float | None  # in nats; None to choose it from the data
    max_order: int | None
    max_tests: float | None
    inclusive: bool  # true for CMI2, false for CMI
    combine: str
    sequential: bool
    transform: Transform
    near_copy: float

    @classmethod
    def of(cls, settings: Cmi2niSettings) -> Self:
        unset = PAPER_THRESHOLD if settings.preset == "paper" else None
        return cls(
            threshold=unset if settings.threshold is None else settings.threshold * NATS_PER[settings.unit],
            max_order=settings.max_order,
            max_tests=settings.max_tests,
            inclusive=settings.measure == "cmi2",
            combine=settings.combine,
            sequential=settings.schedule == "sequential",
            transform="normal" if settings.transform == "auto" else settings.transform,
            near_copy=settings.near_copy if settings.near_copy < 1 else 2.0,  # which no correlation reaches
        )

    @property
    def visits(self) -> int:
        """The authors' CMI2NI visits both (i, j) and (j, i); their PCA-CMI only the first."""
        return 2 if self.sequential and self.inclusive else 1

    def budget(self, order: int) -> float:
        if self.max_order is not None:
            return float("inf")
        if self.max_tests is not None:
            return self.max_tests
        return _BUDGETS[min(order, len(_BUDGETS)) - 1]


def run_here(
    stage: Stage,
    shared: Sequence[Any],
    blocks: Sequence[Any],
    _costs: Any = None,
) -> Iterator[tuple[Any, Arrays]]:
    """``Runner.run`` in the calling thread, for work that is itself one block."""
    for block in blocks:
        interrupt.check()
        yield block, stage.function(*shared, block)
