"""The series estimator's ``Search``."""

from functools import cached_property

import numpy as np
import pandas as pd

from ....data.edge_table import MODEL_GENES
from ....estimators import formulas
from ....estimators.series.information import Measured
from ....estimators.series.scan import Merit
from ....execution.budget import product_rate
from ....execution.runner import Runner
from ..base import Cost, Search, ranked
from ..examination import SeriesData, measured
from .exhaustive import Best, best_models
from .tiles import GENE_OVERHEAD, PAIR_OVERHEAD, Pairs

# The merit that orders models as each score does. MI2 is a sum, so each regulator is searched alone.
_MERITS = {"mi3": Merit.MI3, "bn": Merit.JOINT, "mi2": Merit.SECOND}
# The partners of ``given`` that each target puts forward for the test of cofactors.
_NOMINEES = 5
# A model takes as long as 7 N + 600 flops of a float32 matrix product; 5 N in integers, and 10 N without.
_FLOPS_PER_SAMPLE, _OTHER_FLOPS = 7, 600
# Memory of a tile: this many bytes for each of its targets' samples, and a fixed part for its regulators.
_TARGET_BYTES, _TILE_BYTES = 8, 1e8


class SeriesSearch(Search):
    """``models`` also leaves what it found in ``measures`` and, for the cofactors, in ``found``."""

    found: dict[Merit, Best]
    measures: Measured

    @cached_property
    def genes(self) -> SeriesData:
        return SeriesData.of(self.expression, self.settings.transform)

    @cached_property
    def pairs(self) -> Pairs:
        given, regulators = self.expression.given, self.regulators
        alone = regulators if self.settings.score == "mi2" else None
        firsts = alone if given is None else np.full_like(regulators, given)
        return Pairs(regulators, firsts, self.expression.n_samples)

    @property
    def cofactor_tops(self) -> dict[Merit, int]:
        """The merits that the test of cofactors needs of a scan."""
        tested = self.settings.given_shuffles
        return {Merit.SECOND: self.settings.top, Merit.PRODUCT: _NOMINEES} if tested else {}

    def given_information(self, runner: Runner) -> np.ndarray:
        given = np.full_like(self.targets, self.expression.given)
        return measured(runner, self.genes, np.column_stack([self.targets, given, given])).first

    def cost(self, runner: Runner) -> Cost:
        n_targets, n_samples = len(self.targets), self.expression.n_samples
        all_pairs = self.pairs.firsts is None
        n_pairs = self.n_pairs if all_pairs else len(self.regulators)
        down, across = self.pairs.shape(n_targets)
        # Where a regulator is in one pair only, its own terms take longer than the products.
        models: float = n_pairs * (n_targets * (1 if all_pairs else 8) + across * PAIR_OVERHEAD)
        models += GENE_OVERHEAD * (down * n_targets + across * n_pairs * (0.06 if all_pairs else 2))
        seconds = models * (_FLOPS_PER_SAMPLE * n_samples + _OTHER_FLOPS) / product_rate()
        return Cost(seconds, 0, _TILE_BYTES + _TARGET_BYTES * n_samples * n_targets / max(across, 1))

    def models(self, runner: Runner) -> pd.DataFrame:
        score, top = self.settings.score, self.settings.top
        summed = score == "mi2" and self.expression.given is None
        # Probes of one gene may not pair up, so a target may need that many more of its best regulators.
        spare = int(np.bincount(self.genes.identity[self.regulators]).max())
        tops = self.cofactor_tops | {_MERITS[score]: top + spare * summed}
        self.found = best_models(runner, self.genes, self.pairs, self.targets, tops)
        models, measures = self.found[_MERITS[score]]
        if summed:
            models = _pairs_of_the_best(models, self.genes.identity, top, spare)
            measures = measured(runner, self.genes, models)
        columns = {"score": formulas.SCORES[score](measures.entropy)}
        columns |= {name: part(measures.entropy) for name, part in formulas.PARTS.items()}
        # The entropies cancel only up to rounding, which must not show as an information below 0.
        columns |= {"correlative": measures.joint, "mi_1": measures.first, "mi_2": measures.second}
        if self.settings.permutations != 0:
            columns["adjusted"] = columns["score"]  # the charges have already allowed for chance
        order, rank = ranked(models, columns["score"])
        kept = order[rank <= top]
        self.measures = Measured(*(column[kept] for column in measures))
        names = dict(zip(MODEL_GENES, models[kept].T, strict=True)) | {"rank": rank[rank <= top]}
        return pd.DataFrame(names | {name: column[kept] for name, column in columns.items()})


def _pairs_of_the_best(singles: np.ndarray, identity: np.ndarray, top: int, spare: int) -> np.ndarray:
    """The models that could be among the best under a sum, from each target's best regulators in order.

    The pair of a target's regulators i < j, counted from 0, is beaten by the other pairs up to (i, j). At
    least (i + 1)(j / 2 - spare + 1) of all those are of two different genes.
    """
    targets, regulators = singles[:, 0], singles[:, 2]
    starts, lengths = np.unique(targets, return_index=True, return_counts=True)[1:]
    i, j = np.triu_indices(lengths.max(initial=0), 1)
    possible = (i + 1) * (j / 2 - spare + 1) <= top
    which, pair = np.nonzero(j[possible] < lengths[:, None])
    pairs = np.sort(regulators[starts[which] + np.array([i, j])[:, possible][:, pair]].T)
    models = np.column_stack([targets[starts[which]], pairs])
    return models[identity[pairs[:, 0]] != identity[pairs[:, 1]]]
