"""The options of ``cmi2ni``: as a caller gives them, and once checked. Its docstring has their help."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ... import common_options as common
from ...options import Option
from ...settings import JobSettings

# The degrees of freedom that a test at order 1 needs.
LEAST_FREEDOM = 3


class Cmi2niOptions(common.PublishedOptions, total=False):
    threshold: Annotated[float | None, Option(at_least=0)]
    max_order: Annotated[int | None, Option(at_least=0)]
    measure: Annotated[Literal["cmi2", "cmi"], Option(default="cmi2")]
    combine: Annotated[Literal["min", "max", "gmean"] | None, Option(default="min", paper="max")]
    schedule: Annotated[Literal["stable", "sequential"] | None, Option(default="stable", paper="sequential")]
    transform: Annotated[
        Literal["auto", "normal", "rank", "standardize"] | None, Option(default="auto", paper="standardize")
    ]
    near_copy: Annotated[float | None, Option(default=0.95, paper=1.0, at_least=0.5, at_most=1)]
    max_tests: Annotated[float | None, Option(at_least=0)]


@dataclass(frozen=True, kw_only=True)
class Cmi2niSettings(JobSettings):
    declared = Cmi2niOptions

    unit: str
    threshold: float | None
    max_order: int | None
    measure: str
    combine: str
    schedule: str
    transform: Literal["auto", "normal", "rank", "standardize"]
    near_copy: float
    max_tests: float | None

    def __post_init__(self) -> None:
        object.__setattr__(self, "unit", self.unit or "nats")

    @property
    def fewest_samples(self) -> int:
        return LEAST_FREEDOM + 1

    @property
    def takes_values_as_given(self) -> bool:
        return self.transform == "standardize"
