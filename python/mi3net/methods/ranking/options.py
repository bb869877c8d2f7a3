"""The options of ``rank_edges``: as a caller gives them, and once checked. Its docstring has their help."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ... import common_options as common
from ...options import Option
from ...settings import JobSettings

# A search sees one of three parts of the samples, and needs three samples in it.
FEWEST_SAMPLES = 9


class RankingOptions(common.JobOptions, total=False):
    targets: common.Targets
    # Those who rank edges want the regulators of lineages too, so cells are not split into states.
    cell_states: Annotated[Literal["auto"] | int, Option(common.CELL_STATES, default=0, at_least=0)]  # type: ignore[misc]
    known: Annotated[object, Option(kind="object")]
    known_columns: Annotated[common.Names, Option(kind="columns", recorded=False)]
    rounds: Annotated[int | None, Option(at_least=1, at_most=100_000)]


@dataclass(frozen=True, kw_only=True)
class RankingSettings(JobSettings):
    declared = RankingOptions
    is_a_test = False

    unit: str = "share"
    # A data frame of edges. The job replaces it by those that it uses, as lists that any format can store.
    known: object
    known_columns: list[str] | None
    rounds: int | None

    @property
    def fewest_samples(self) -> int:
        return FEWEST_SAMPLES
