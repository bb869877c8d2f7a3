"""Compare our pair scores with another implementation's, and find the conventions that fit them best."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, Any, Literal, Unpack

import numpy as np
import pandas as pd

from .. import common_options as common
from .. import scores
from ..api.inputs import opened, table_from
from ..data.annotation import as_table
from ..data.edge_table import MODEL_GENES
from ..data.prepare import prepare
from ..data.sources import as_text
from ..estimators.transforms import NATS_PER
from ..messages import InputError, examples
from ..options import Option, checked, parameters
from ..rlink import session
from ..settings import DataSettings

# The search for a fixed bandwidth starts from the best of these widths, in standard deviations. It scores
# only the first few models, as each width costs one kernel estimate for each.
_WIDTHS = np.geomspace(0.02, 3, 14)
_MODELS_FOR_WIDTH = 8

# Our scores of some models, in bits, under the given options.
Scorer = Callable[..., np.ndarray]


@dataclass(frozen=True, repr=False)
class CrossValidation:
    """How another implementation's scores agree with ours.

    Attributes
    ----------
    paper, best
        The rows of ``fits`` for ``preset="paper"``, and for the closest fit.
    fits
        Every convention tried, closest first: ``transform``, ``bandwidth`` (or ``bins``) and ``unit``, then
        ``rms_error``, ``max_error``, ``rank_correlation``, and whether it ``agrees`` within the tolerance.
    scores
        For each model compared: the ``reference`` score, and ours under ``paper`` and ``best``.
    """

    score: str
    paper: dict[str, Any]
    best: dict[str, Any]
    fits: pd.DataFrame
    scores: pd.DataFrame

    def _summary(self) -> list[str]:
        def verdict(fit: dict[str, Any]) -> str:
            options = ", ".join(f"{name} {fit[name]}" for name in self.fits.columns[:3])
            word = "agrees" if fit["agrees"] else "differs"
            return f"({options}) {word}; the largest difference is {fit['max_error']:.2g}."

        return [
            f"CrossValidation: {self.score} of {len(self.scores):,} models",
            f"The paper preset {verdict(self.paper)}",
            f"The best fit {verdict(self.best)}",
        ]

    def __repr__(self) -> str:
        return "\n".join([*self._summary(), self.fits.head().to_string()])


@checked
def cross_validate(
    data: Any,
    reference: Any,
    *,
    score: Literal["mi3", "dmi3", "bn", "mi2"] = "mi3",
    n_models: Annotated[int, Option(at_least=3, at_most=100_000)] = 50,
    tolerance: Annotated[float, Option(at_least=0)] = 1e-6,
    rng: Annotated[int, Option(at_least=0)] = 0,
    **preparation: Unpack[common.Preparation],
) -> CrossValidation:
    """Compare another implementation's scores with ours under ``preset="paper"`` and under other options.

    Every transform and unit is tried with each bandwidth rule (for dMI3, each number of bins). If no rule
    agrees, a fixed bandwidth is fitted too.

    Parameters
    ----------
    data
        What the other implementation scored, in any form that ``search_pairs`` takes.
    reference
        A table, or its file, with ``target``, ``regulator_1``, ``regulator_2`` and a column named ``score``
        or after the score. Or an R or Python function that takes the values of a target and two regulators,
        and returns their score.
    score
        The score that the reference gives.
    n_models
        Compare at most this many models, drawn at random.
    tolerance
        The largest difference that counts as agreement.
    rng
        Seed of the choice of models.

    Returns
    -------
    CrossValidation
        How well the paper's conventions agree, and which fit best.

    Examples
    --------
    >>> data = mi3net.datasets.nine_genes(n_samples=60).data
    >>> def theirs(target, first, second):
    ...     return mi3net.scores.mi3(target, first, second, bandwidth="scott")
    >>> mi3net.r.cross_validate(data, theirs, n_models=5).best["bandwidth"]
    'scott'
    """
    settings, random = DataSettings.of(preparation), np.random.default_rng(rng)
    if callable(reference):
        models, values = _from_function(data, reference, settings, n_models, random)
    else:
        models, values = _from_table(data, _reference_table(reference, score, n_models, random), settings)
    expected = models["reference"].to_numpy()
    if not np.isfinite(expected).all():
        raise InputError(
            f"The reference has no finite score for {examples(models[~np.isfinite(expected)].iloc[0, :3])}."
        )

    def ours(count: int | None = None, **options: Any) -> np.ndarray:
        function = getattr(scores, score)
        return np.array([function(*genes, unit="bits", **options) for genes in values[:count]])

    # Score the models under every convention: a transform, a bandwidth rule or number of bins, and a unit.
    declared = parameters(getattr(scores, score))
    smoothing = "bins" if score == "dmi3" else "bandwidth"
    own = declared[smoothing]
    choices = own.choices or range(int(own.option.at_least or 0), int(own.option.at_most or 0) + 1)
    tried: dict[tuple[str, Any, str], np.ndarray] = {}
    for transform in declared["transform"].choices:
        for choice in choices:
            bits = ours(None, transform=transform, **{smoothing: choice})
            tried |= {(transform, choice, unit): _in_unit(bits, unit) for unit in NATS_PER}
    if smoothing == "bandwidth" and all(np.abs(one - expected).max() > tolerance for one in tried.values()):
        for transform in declared["transform"].choices:
            for width, unit in _fitted_widths(partial(ours, transform=transform), expected):
                tried[transform, width, unit] = _in_unit(ours(transform=transform, bandwidth=width), unit)

    rows: dict[tuple[str, Any, str], dict[str, Any]] = {
        key: dict(zip(("transform", smoothing, "unit"), key, strict=True))
        | _agreement(found, expected, tolerance)
        for key, found in tried.items()
    }
    order = sorted(rows, key=lambda key: rows[key]["rms_error"])
    # The score functions' default bandwidth and bins are the paper's.
    paper, best = ("standardize", own.default, "bits"), order[0]
    return CrossValidation(
        score,
        rows[paper],
        rows[best],
        pd.DataFrame([rows[key] for key in order]),
        models.assign(paper=tried[paper], best=tried[best]),
    )


def _in_unit(bits: np.ndarray, unit: str) -> np.ndarray:
    return bits * NATS_PER["bits"] / NATS_PER[unit]


def _agreement(found: np.ndarray, expected: np.ndarray, tolerance: float) -> dict[str, Any]:
    errors = np.abs(found - expected)
    ranks = pd.DataFrame({"found": found, "expected": expected})
    return {
        "rms_error": float(np.sqrt(np.mean(errors**2))),
        "max_error": float(errors.max()),
        "rank_correlation": float(ranks.corr("spearman").iloc[0, 1]),
        "agrees": bool(errors.max() <= tolerance),
    }


def _fitted_widths(ours: Scorer, expected: np.ndarray) -> Iterator[tuple[float, str]]:
    """For each unit, the fixed bandwidth whose scores come closest to the reference, by least squares."""
    from scipy.optimize import least_squares

    def misfit(width: np.ndarray, unit: str) -> np.ndarray:
        return _in_unit(ours(_MODELS_FOR_WIDTH, bandwidth=width[0]), unit) - expected[:_MODELS_FOR_WIDTH]

    scanned = np.array([ours(_MODELS_FOR_WIDTH, bandwidth=width) for width in _WIDTHS])
    for unit in NATS_PER:
        start = _WIDTHS[((_in_unit(scanned, unit) - expected[:_MODELS_FOR_WIDTH]) ** 2).sum(axis=1).argmin()]
        fit = least_squares(
            misfit, [start], bounds=(0.01, 10), args=(unit,), gtol=None, ftol=1e-4, max_nfev=12
        )
        yield float(f"{fit.x[0]:.8g}"), unit


def _reference_table(reference: Any, score: str, n_models: int, random: np.random.Generator) -> pd.DataFrame:
    """At most ``n_models`` of the reference's rows, with its scores in the column ``reference``."""
    table = as_table(table_from(reference), "reference")
    column = score if score in table else "score"
    if not {*MODEL_GENES, column} <= set(table.columns) or table.empty:
        raise InputError(
            f"The reference needs rows with the columns {examples([*MODEL_GENES, score])} (or 'score'), "
            f"but it has {len(table):,} rows and the columns {examples(table.columns, 12)}."
        )
    if len(table) > n_models:
        table = table.sample(n_models, random_state=random)
    models = pd.DataFrame({name: as_text(table[name]) for name in MODEL_GENES})
    return models.assign(reference=pd.to_numeric(table[column], errors="coerce").to_numpy(float))


def _from_table(
    data: Any, models: pd.DataFrame, settings: DataSettings
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """The reference's models, and for each the values of its three genes."""
    names = list(np.unique(models[MODEL_GENES]))
    expression = prepare(*opened(data, replace(settings, regulators=names, targets=names)))
    if unknown := [name for name in names if name not in expression.genes]:
        raise InputError(
            f"The reference scores genes that are constant or not in the data: {examples(unknown)}."
        )
    values = [
        expression.values(expression.genes.get_indexer(genes)) for genes in models[MODEL_GENES].to_numpy()
    ]
    return models, values


def _from_function(
    data: Any, reference: Any, settings: DataSettings, n_models: int, random: np.random.Generator
) -> tuple[pd.DataFrame, list[np.ndarray]]:
    """Random models with the scores that the function gives them, and the values of their genes."""
    expression = prepare(*opened(data, settings))
    if len(expression.genes) < 3:
        raise InputError(f"A model needs three genes, but the data have {len(expression.genes)} that vary.")
    drawn = (tuple(random.choice(len(expression.genes), 3, replace=False)) for _ in range(n_models))
    triples = np.array(list(dict.fromkeys(drawn)))
    values = [expression.values(genes) for genes in triples]
    function = partial(session.call, reference) if session.is_r(reference) else reference
    found = [function(*genes.copy()) for genes in values]
    if not all(np.size(value) == 1 and np.asarray(value).dtype.kind in "iuf" for value in found):
        raise InputError("The reference function must return one number for a target and two regulators.")
    models = pd.DataFrame(expression.genes.to_numpy()[triples], columns=MODEL_GENES)
    return models.assign(reference=[float(np.ravel(value)[0]) for value in found]), values
