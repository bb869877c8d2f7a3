"""One call of ``search_pairs``, from data to result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...data.edge_table import MODEL_GENES
from ...data.expression import Expression
from ...data.scale import LARGEST_LOG
from ...estimators import formulas
from ...estimators.choice import cheaper_kernel
from ...estimators.transforms import NATS_PER
from ...execution.budget import Estimate, resident_bytes
from ...execution.runner import Runner
from ...messages import InputError, examples
from ...results.models import PairModels
from ..driver import Job
from .base import Search, roles
from .cofactors import tally, tested_cofactors
from .examination import BYTES_TO_TEST, MOST_VALUES, SECONDS_TO_MEASURE, SECONDS_TO_TEST, measured, with_tests
from .kernel.search import KernelSearch, some_genes
from .options import PairSettings
from .series.exhaustive import best_models
from .series.search import SeriesSearch

# The columns that hold an information, and so depend on the unit.
_INFORMATIONS = ["score", "adjusted", "weight_1", "weight_2", "weight", "expected_weight", *formulas.PARTS]
# The memory of one kept model, in all the tables that it passes through.
_MODEL_BYTES = 1000
# A cofactor has support in a half-sample if it ranks as high there, or among this many.
_LEADING_COFACTORS = 10


class PairJob(Job[PairSettings, PairModels]):
    name = "search_pairs"
    remedy = "List fewer regulators or targets, set most_variable, or fix one regulator with given."

    def __init__(self, expression: Expression, settings: PairSettings) -> None:
        _check_genes(expression)
        super().__init__(expression, _settled(settings, expression))
        self._rng, halves_rng = np.random.default_rng(settings.rng).spawn(2)
        self._halves = expression.design.halves(settings.subsamples, halves_rng)
        self._search = self._search_of(expression, self.settings)

    def _search_of(self, expression: Expression, settings: PairSettings) -> Search:
        return (SeriesSearch if settings.estimator == "series" else KernelSearch)(
            expression, settings, self._rng
        )

    def estimate(self, runner: Runner) -> Estimate:
        settings, n_samples = self.settings, self.expression.n_samples
        if settings.min_mi is not None:
            self._keep_informed_targets(runner, settings.min_mi)
        search = self._search
        cost = search.cost(runner)
        n_models = len(search.targets) * min(settings.top, search.n_pairs)
        examining = SECONDS_TO_MEASURE + SECONDS_TO_TEST * (settings.permutations != 0)
        # A half-sample takes a little over half as long as the whole, or less.
        seconds = cost.core_seconds * (1 + 0.55 * settings.subsamples) + examining * n_models * n_samples
        per_core = max(cost.bytes_per_core, BYTES_TO_TEST * min(MOST_VALUES, n_models * n_samples))
        memory = resident_bytes(self.expression) + cost.shared_bytes + _MODEL_BYTES * n_models
        memory += per_core * (runner.cores if settings.client is None else 1)
        shuffled = f" and {cost.shuffles:,} shuffled ones" if cost.shuffles else ""
        work = f"{search.n_pairs:,} pairs for {len(search.targets):,} targets{shuffled}"
        return Estimate(
            f"{work}, on {n_samples:,} samples", seconds / runner.cores, int(memory), runner.cores
        )

    def run(self, runner: Runner) -> PairModels:
        search, names = self._search, self.expression.genes
        table = search.models(runner)
        self.settings = settings = search.settings  # with the number of shuffles that were drawn
        # Signs, weights and all tests but a shuffled p_value are the series estimator's, whatever searched.
        if isinstance(search, SeriesSearch):
            series, measures = search, search.measures
        else:
            series = SeriesSearch(search.expression, settings, self._rng)
            measures = measured(runner, series.genes, table[MODEL_GENES].to_numpy())
            if settings.given_shuffles:
                series.found = best_models(
                    runner, series.genes, series.pairs, series.targets, series.cofactor_tops
                )
        n_targets = len(roles(self.expression)[1])
        if settings.permutations != 0:
            table = with_tests(runner, series.genes, search, table, n_targets - len(search.targets))
            table["weight_1"] = np.maximum(measures.joint - measures.second, 0)
            table["weight_2"] = np.maximum(measures.joint - measures.first, 0)
        table = table.assign(sign_1=measures.sign_1, sign_2=measures.sign_2)

        counts = pd.DataFrame({"regulator": names[search.regulators], "count": self._counts(table)})
        if settings.given_shuffles:
            counts = counts.assign(
                **tested_cofactors(
                    runner, series.genes, names, search.regulators, len(search.targets), table, series.found
                )
            )
        if settings.subsamples:
            table, counts = self._with_support(
                table, counts, [self._repeat(runner, half) for half in self._halves]
            )
        self._note_gaps(table)
        table = table.assign(**{role: names[table[role].to_numpy()] for role in MODEL_GENES})
        return PairModels(table=_in_unit(table, settings.unit), counts=_in_unit(counts, settings.unit))

    def _keep_informed_targets(self, runner: Runner, min_mi: float) -> None:
        """Search only the targets that share at least this much information with ``given``."""
        expression, settings, targets = self.expression, self.settings, self._search.targets
        information = self._search.given_information(runner) / NATS_PER[settings.unit]
        kept = information >= min_mi
        if not kept.all():
            expression.dropped["below min_mi"] = list(expression.genes[targets[~kept]])
        if not kept.any():
            expression.notes.warn(
                f"No target reaches min_mi = {min_mi:g} {settings.unit} with {settings.given!r}: "
                f"the best has {information.max():.3g}, on {expression.n_samples} samples. Lower min_mi."
            )
        self._search = self._search_of(replace(expression, targets=targets[kept]), settings)

    def _counts(self, models: pd.DataFrame) -> np.ndarray:
        return tally(self._search.regulators, models[MODEL_GENES[1:]].to_numpy())

    def _repeat(self, runner: Runner, samples: np.ndarray) -> pd.DataFrame:
        """The models that the same search keeps on some of the samples."""
        half = self._search.expression.subsample(samples)
        search = self._search_of(half, replace(self.settings, given_shuffles=0))
        if not search.n_pairs:
            return pd.DataFrame(np.empty((0, 3), dtype=np.int64), columns=MODEL_GENES)
        return search.models(runner)[MODEL_GENES]

    def _with_support(
        self, table: pd.DataFrame, counts: pd.DataFrame, repeats: list[pd.DataFrame]
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Add ``support``: the share of half-samples that keep a model, or rank a cofactor as high again."""

        def standing(chosen: np.ndarray) -> np.ndarray:
            return pd.Series(chosen).rank(method="min", ascending=False).to_numpy()

        models = pd.MultiIndex.from_frame(table[MODEL_GENES])
        kept_again = [models.isin(pd.MultiIndex.from_frame(repeat)) for repeat in repeats]
        place = np.maximum(standing(counts["count"].to_numpy()), _LEADING_COFACTORS)
        as_high = [(chosen > 0) & (standing(chosen) <= place) for chosen in map(self._counts, repeats)]
        table = table.assign(support=np.mean(kept_again, axis=0))
        return table, counts.assign(support=np.mean(as_high, axis=0))

    def _note_gaps(self, table: pd.DataFrame) -> None:
        expression = self.expression
        lacking = list(expression.genes[np.setdiff1d(self._search.targets, table["target"])])
        if lacking:
            expression.dropped["no pair of other regulators"] = lacking
            expression.notes.warn(
                f"No model is possible for {examples(lacking)}: a target needs two regulators besides "
                "itself, and must vary beyond what covariates and cell states explain."
            )


def _check_genes(expression: Expression) -> None:
    regulators, targets = roles(expression)
    if len(np.unique(expression.identity[regulators])) < (2 if expression.given is None else 1):
        listed = examples(expression.genes[expression.regulators]) or "none"
        raise InputError(f"A pair needs two different regulators, but the usable ones are: {listed}.")
    if not len(targets):
        raise InputError("There is no target other than the given regulator.")


def _settled(settings: PairSettings, expression: Expression) -> PairSettings:
    """Options that depend on the data, as the result records them."""
    estimator, transform = settings.estimator, settings.transform
    if settings.transform_is_free and expression.matrix.max() > LARGEST_LOG and expression.matrix.min() >= 0:
        # On a linear scale every gene has a long tail, and samples that share it by chance would decide.
        transform = "normal"
        expression.notes.tell(
            "The values are not logs, so only their ranks are used. Set log to let extreme samples count too."
        )
    if estimator == "kernel":
        values = expression.values(some_genes(expression))
        estimator = cheaper_kernel(values, settings.transform, settings.bandwidth)
        if estimator == "grid":
            expression.notes.append(
                "Scores are from the grid estimator, which is the quicker form of the kernel on these data. "
                "Set estimator to 'exact' for the exact kernel."
            )
    has_cofactors = expression.given is not None and settings.permutations != 0
    return replace(
        settings,
        estimator=estimator,
        transform=transform,
        given=None if expression.given is None else expression.genes[expression.given],
        given_shuffles=settings.given_shuffles if has_cofactors else 0,
    )


def _in_unit(table: pd.DataFrame, unit: str) -> pd.DataFrame:
    return table.assign(**{name: table[name] / NATS_PER[unit] for name in _INFORMATIONS if name in table})
