"""Sequencing depth: what counts are divided by, and what is then still removed from every gene.

Dividing does not end the matter. A shallow sample has more zeros, whatever it is divided by, so in sparse or
very uneven data all genes still rise and fall together.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from .survey import Survey

# Where DESeq2, scran, Monocle and edgeR keep size factors. Columns that are listed together are multiplied.
_SIZE_FACTORS = (
    ("sizeFactor",),
    ("size_factors",),
    ("size_factor",),
    ("Size_Factor",),
    ("lib.size", "norm.factors"),
)
# Where Scanpy and Seurat keep each cell's total over all genes, which outlasts a choice of genes.
_TOTALS = (("total_counts",), ("n_counts",), ("nCount_RNA",))
DEPTH_COLUMNS = [name for names in _SIZE_FACTORS + _TOTALS for name in names]
# A sample with under this share of the median depth is empty.
EMPTY_SHARE = 0.02
# In bulk, depth is removed after dividing only if its log has this standard deviation. Smaller differences
# leave no trace, and may come from a broad regulator, whose effects would go with them.
UNEVEN_DEPTH = 0.15

_SWITCH = "Turn off normalize to use the values as they are."


@dataclass(frozen=True)
class Depth:
    """Arrays have an entry for each sample. With no arguments: data in which depth plays no part."""

    # What counts are divided by; the median is 1.
    size_factors: np.ndarray | None = None
    # What the design removes from every gene.
    log_depths: np.ndarray | None = None
    empty: np.ndarray | None = None
    # What is said to the user.
    notice: str = ""

    @classmethod
    def of(cls, survey: Survey, normalize: Literal["auto"] | bool) -> Depth:
        """Unless ``normalize`` forces it, depth plays a part only in counts, their logs, and cells."""
        table, is_forced = survey.source.sample_table, normalize is True
        if survey.is_counts or (is_forced and survey.is_linear):
            own = _from_table(table, _SIZE_FACTORS)
            if own is None and not survey.shows_depth:
                own = _from_table(table, _TOTALS)
                if own is None and not is_forced:
                    return cls()
            return cls._of_counts(survey, *own or (survey.size_factors(), "from all genes"))
        if not (survey.is_cells or is_forced or survey.holds_logged_counts()):
            return cls()

        own = _from_table(table, _SIZE_FACTORS + _TOTALS) if survey.is_cells else None
        if own is None and not (is_forced or survey.shows_depth):
            return cls()
        if not survey.is_cells:
            return cls(
                log_depths=survey.means(), notice=f"Allowed for depth by each sample's mean. {_SWITCH}"
            )
        depths, origin = own or (survey.detected(), "from the number of genes detected")
        return cls(
            log_depths=np.log(_relative(depths)),
            empty=_is_empty(depths),
            notice=f"The values look like normalised cells: allowed for depth, {origin}. {_SWITCH}",
        )

    @classmethod
    def _of_counts(cls, survey: Survey, depths: np.ndarray, origin: str) -> Depth:
        factors, empty = _relative(depths), _is_empty(depths)
        is_removed = survey.is_cells or np.log(factors[~empty]).std() > UNEVEN_DEPTH
        steps = "took logs, and allowed for depth" if is_removed else "and took logs"
        return cls(
            size_factors=factors,
            log_depths=np.log(factors) if is_removed else None,
            empty=empty,
            notice=(
                f"The values are counts: divided them by size factors {origin} "
                f"({factors[~empty].min():.2g} to {factors.max():.2g}), {steps}. {_SWITCH}"
            ),
        )

    def subsample(self, samples: np.ndarray) -> Depth:
        arrays = (self.size_factors, self.log_depths, self.empty)
        size_factors, log_depths, empty = (None if array is None else array[samples] for array in arrays)
        return Depth(size_factors, log_depths, empty, self.notice)


def _from_table(table: pd.DataFrame, choices: tuple[tuple[str, ...], ...]) -> tuple[np.ndarray, str] | None:
    """The first choice of columns that gives depths, and words that say which it is."""
    for names in choices:
        if all(name in table for name in names):
            depths = table[list(names)].apply(pd.to_numeric, errors="coerce").to_numpy(float).prod(axis=1)
            # Equal values are placeholders, or totals that were taken after normalising.
            if np.isfinite(depths).all() and depths.min() >= 0 and np.ptp(depths) > 1e-4 * depths.max():
                return depths, f"from the sample table's {' times '.join(map(repr, names))}"
    return None


def _relative(depths: np.ndarray) -> np.ndarray:
    """Depths over their median. An empty sample that is kept counts as the shallowest of the others."""
    positive = depths[depths > 0]
    return np.maximum(depths, positive.min()) / np.median(positive)


def _is_empty(depths: np.ndarray) -> np.ndarray:
    return depths < EMPTY_SHARE * np.median(depths[depths > 0])
