"""The options of ``search_pairs``: as a caller gives them, and once checked. Its docstring has their help."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ... import common_options as common
from ...messages import InputError
from ...options import Option
from ...settings import JobSettings

# An estimate for three genes means nothing on fewer.
FEWEST_SAMPLES = 10
# The tail of the kernel's null cannot be fitted to fewer.
FEWEST_PERMUTATIONS = 10


class PairOptions(common.PublishedOptions, total=False):
    targets: common.Targets
    given: str | None
    min_mi: float | None
    score: Annotated[Literal["mi3", "dmi3", "bn", "mi2"], Option(default="mi3")]
    top: Annotated[int, Option(default=5, at_least=1)]
    estimator: Annotated[Literal["series", "kernel", "exact", "grid", "binned"] | None, Option(paper="exact")]
    transform: Annotated[common.Transform | None, Option(paper="standardize")]
    bandwidth: Annotated[Literal["silverman", "scott"] | float | None, Option(at_least=0.01, at_most=100)]
    bins: common.Bins
    permutations: Annotated[int | None, Option(paper=0, at_least=0)]
    given_shuffles: Annotated[int, Option(default=1, at_least=0)]


@dataclass(frozen=True, kw_only=True)
class PairSettings(JobSettings):
    declared = PairOptions

    unit: str
    min_mi: float | None
    score: str
    top: int
    transform: common.Transform
    bandwidth: Literal["silverman", "scott"] | float
    bins: int
    estimator: str
    permutations: int | None
    given_shuffles: int
    # True if the caller named no transform, so that the job may still choose one that suits the data.
    transform_is_free: bool = False

    def __post_init__(self) -> None:
        """Fill in the options whose defaults depend on the estimator, and refuse those that conflict."""
        object.__setattr__(self, "unit", self.unit or "bits")
        if self.bandwidth is not None and self.estimator == "series":
            raise InputError("bandwidth belongs to the kernel. Leave it out, or set estimator to 'kernel'.")
        estimator = self.estimator or ("series" if self.bandwidth is None else "kernel")
        object.__setattr__(self, "estimator", "binned" if self.score == "dmi3" else estimator)
        is_series = self.estimator == "series"
        if is_series and not self.transform:
            object.__setattr__(self, "transform_is_free", True)
        object.__setattr__(self, "transform", self.transform or ("extremes" if is_series else "rank"))
        object.__setattr__(self, "bandwidth", None if is_series else self.bandwidth or "silverman")
        if self.min_mi is not None and self.given is None:
            raise InputError(
                "min_mi keeps targets by their information with the given regulator, so it needs given."
            )
        if self.permutations and self.permutations < FEWEST_PERMUTATIONS:
            raise InputError(f"permutations must be 0, or at least {FEWEST_PERMUTATIONS}.")

    @property
    def fewest_samples(self) -> int:
        return FEWEST_SAMPLES * (2 if self.subsamples else 1)

    @property
    def takes_values_as_given(self) -> bool:
        return self.transform == "standardize"
