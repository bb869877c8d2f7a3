"""The options of ``compare_edges``: as a caller gives them, and once checked. Its docstring has the help."""

from dataclasses import dataclass
from typing import Annotated

from ... import common_options as common
from ...options import Option
from ...settings import JobSettings

# In each condition. With fewer, a correlation near 1 or -1 is commonplace and no change could be shown.
FEWEST_SAMPLES = 6


class CompareOptions(common.JobOptions, total=False):
    condition: str
    levels: Annotated[common.Names, Option(kind="columns")]
    targets: common.Targets


@dataclass(frozen=True, kw_only=True)
class CompareSettings(JobSettings):
    declared = CompareOptions

    unit: str = "correlation"
    levels: list[str] | None

    @property
    def fewest_samples(self) -> int:
        return 2 * FEWEST_SAMPLES
