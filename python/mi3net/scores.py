"""Scores and information measures of single models, by the papers' definitions.

Arguments are vectors with a value for each sample. Where a measure allows several genes in one argument,
pass samples by genes. Each gene is standardised first.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .common_options import Bandwidth, Bins, Unit
from .data.expression import densified
from .estimators import formulas, gaussian
from .estimators.choice import cheaper_kernel, encode
from .estimators.series.information import measure
from .estimators.transforms import NATS_PER, transformed
from .messages import InputError
from .options import Option, checked

__all__ = [
    "bn",
    "cmi2",
    "conditional_mutual_information",
    "dmi3",
    "entropy",
    "interaction_information",
    "mi2",
    "mi3",
    "mutual_information",
]


class _Scale(TypedDict, total=False):
    transform: Annotated[
        Literal["standardize", "rank", "normal", "extremes"] | None,
        Option(
            "Values as given, ranks, normal scores, or normal scores that keep extreme samples. If left out: "
            "standardize, or extremes for the series estimator."
        ),
    ]
    unit: Unit


class _Binning(_Scale, total=False):
    bins: Bins


class _Estimation(_Binning, total=False):
    estimator: Annotated[
        Literal["exact", "grid", "kernel", "binned", "gaussian", "series"],
        Option(
            "The exact kernel, its grid form (up to three genes), the quicker of those two, "
            "equal-width bins, a Gaussian, or a regression of the first gene on one or two others (series).",
            default="exact",
        ),
    ]
    bandwidth: Bandwidth


_FEWEST_SAMPLES = 3
# The exact kernel's time grows with the square of the samples.
_MOST_EXACT_SAMPLES = 200_000


def _rows(name: str, argument: ArrayLike) -> np.ndarray:
    try:
        values = np.asarray(densified(argument), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}") from error
    if values.ndim not in (1, 2) or len(values) < _FEWEST_SAMPLES:
        raise InputError(
            f"{name} needs values for at least {_FEWEST_SAMPLES} samples; its shape is {values.shape}."
        )
    if not np.isfinite(values).all():
        sample = np.argwhere(~np.isfinite(values))[0, 0] + 1
        raise InputError(f"{name} has a missing or infinite value, at sample {sample}.")
    if (np.ptp(values, axis=0) == 0).any():
        raise InputError(f"{name} is constant, so it holds no information.")
    return np.atleast_2d(values.T)


def _variables(**arguments: ArrayLike) -> tuple[np.ndarray, list[formulas.Genes]]:
    """All genes as rows of one array, and the rows of each argument."""
    parts = {name: _rows(name, argument) for name, argument in arguments.items()}
    if len({part.shape[1] for part in parts.values()}) > 1:
        lengths = ", ".join(f"{name} has {part.shape[1]}" for name, part in parts.items())
        raise InputError(f"The numbers of samples differ: {lengths}.")
    ends = np.cumsum([len(part) for part in parts.values()])
    rows = [tuple(range(end - len(part), end)) for end, part in zip(ends, parts.values(), strict=True)]
    return np.vstack(list(parts.values())), rows


def _entropy_of(values: np.ndarray, options: _Estimation) -> formulas.Entropy:
    """The joint entropy of any rows, in the unit asked for."""
    if not len(values):
        return lambda _: 0.0
    kind: str = options["estimator"]
    transform = options["transform"] or ("extremes" if kind == "series" else "standardize")
    if kind == "kernel":
        kind = cheaper_kernel(values, transform, options["bandwidth"])
    scale = NATS_PER[options["unit"] or ("nats" if kind == "gaussian" else "bits")]
    if kind == "gaussian":
        standardised = transformed(values, transform)
        return lambda genes: gaussian.entropy(standardised[list(genes)]) / scale if genes else 0.0
    if kind == "series":
        measures = measure(values, np.array([[0, 1, len(values) - 1]]), transform)
        return lambda genes: np.ravel(measures.entropy(genes))[0] / scale
    if kind == "grid" and len(values) > 3:
        raise InputError(
            f"The grid estimator takes up to three genes, not {len(values)}. Set estimator to 'exact'."
        )
    if kind == "exact" and values.shape[1] > _MOST_EXACT_SAMPLES:
        raise InputError(
            f"The exact kernel takes up to {_MOST_EXACT_SAMPLES:,} samples. Set estimator to 'grid'."
        )
    estimator = encode(values, kind, transform, options["bandwidth"], options["bins"])
    return cache(lambda genes: estimator.entropies(np.array([genes]))[0] / scale if genes else 0.0)


def _measure(formula: Callable[..., float], options: _Estimation, **arguments: ArrayLike) -> float:
    values, variables = _variables(**arguments)
    if options["estimator"] == "series" and (len(variables[0]) > 1 or len(values) not in (2, 3)):
        raise InputError(
            "The series estimator gives the information of one gene, the first argument, with one or two "
            "others. Set estimator to 'exact' for other measures."
        )
    return float(formula(_entropy_of(values, options), *variables))


def _score(name: str, options: _Estimation, target: ArrayLike, first: ArrayLike, second: ArrayLike) -> float:
    values, _ = _variables(target=target, regulator_1=first, regulator_2=second)
    if len(values) != 3:
        raise InputError(f"{name} takes one target and two regulators, each a vector.")
    return float(formulas.SCORES[name](_entropy_of(values, options)))


@checked
def mi3(
    target: ArrayLike, regulator_1: ArrayLike, regulator_2: ArrayLike, **options: Unpack[_Estimation]
) -> float:
    """I(T; R1 | R2) + I(T; R2 | R1): correlative plus coordinative information.

    Parameters
    ----------
    target, regulator_1, regulator_2
        One gene each, with a value for each sample.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.mi3(genes["u5"], genes["x1"], genes["u3"]), 2)
    1.34
    """
    return _score("mi3", options, target, regulator_1, regulator_2)


@checked
def dmi3(
    target: ArrayLike, regulator_1: ArrayLike, regulator_2: ArrayLike, **options: Unpack[_Binning]
) -> float:
    """MI3 from counts in equal-width bins.

    Parameters
    ----------
    target, regulator_1, regulator_2
        One gene each, with a value for each sample.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.dmi3(genes["u5"], genes["x1"], genes["u3"]), 2)
    0.63
    """
    return mi3(target, regulator_1, regulator_2, estimator="binned", **options)


@checked
def bn(
    target: ArrayLike, regulator_1: ArrayLike, regulator_2: ArrayLike, **options: Unpack[_Estimation]
) -> float:
    """The mean log density of the target given both regulators, as a Bayesian network scores it.

    Parameters
    ----------
    target, regulator_1, regulator_2
        One gene each, with a value for each sample.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.bn(genes["u5"], genes["x1"], genes["u3"]), 2)
    -0.84
    """
    return _score("bn", options, target, regulator_1, regulator_2)


@checked
def mi2(
    target: ArrayLike, regulator_1: ArrayLike, regulator_2: ArrayLike, **options: Unpack[_Estimation]
) -> float:
    """I(T; R1) + I(T; R2).

    Parameters
    ----------
    target, regulator_1, regulator_2
        One gene each, with a value for each sample.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.mi2(genes["u5"], genes["x1"], genes["u3"]), 2)
    1.01
    """
    return _score("mi2", options, target, regulator_1, regulator_2)


@checked
def entropy(x: ArrayLike, **options: Unpack[_Estimation]) -> float:
    """The joint entropy H(X).

    Parameters
    ----------
    x
        One gene, or several as samples by genes.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.entropy(genes["x1"]), 2)
    2.04
    """
    return _measure(lambda joint, genes: joint(genes), options, x=x)


@checked
def mutual_information(x: ArrayLike, y: ArrayLike, **options: Unpack[_Estimation]) -> float:
    """I(X; Y).

    Parameters
    ----------
    x, y
        One gene, or several as samples by genes.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.mutual_information(genes["x1"], genes["u1"]), 2)
    0.87
    """
    return _measure(formulas.mutual_information, options, x=x, y=y)


@checked
def conditional_mutual_information(
    x: ArrayLike, y: ArrayLike, z: ArrayLike, **options: Unpack[_Estimation]
) -> float:
    """I(X; Y | Z).

    Parameters
    ----------
    x, y, z
        One gene, or several as samples by genes.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.conditional_mutual_information(genes["u5"], genes["x1"], genes["u3"]), 2)
    0.85
    """
    return _measure(formulas.conditional_mutual_information, options, x=x, y=y, z=z)


@checked
def interaction_information(
    x: ArrayLike, y: ArrayLike, z: ArrayLike, **options: Unpack[_Estimation]
) -> float:
    """I(X; Y | Z) - I(X; Y): positive for synergy, negative for redundancy.

    Parameters
    ----------
    x, y, z
        One gene, or several as samples by genes.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.interaction_information(genes["u5"], genes["x1"], genes["u3"]), 2)
    0.16
    """
    return _measure(formulas.interaction_information, options, x=x, y=y, z=z)


@checked
def cmi2(x: ArrayLike, y: ArrayLike, z: ArrayLike | None = None, **options: Unpack[_Scale]) -> float:
    """Gaussian conditional mutual inclusive information of two genes given others (Zhang et al. 2015).

    Parameters
    ----------
    x, y
        One gene each, with a value for each sample.
    z
        The genes to condition on, as a vector or as samples by genes.

    Returns
    -------
    float

    Examples
    --------
    >>> genes = mi3net.datasets.nine_genes().data
    >>> round(mi3net.scores.cmi2(genes["u5"], genes["x1"], genes["u3"]), 2)
    0.57
    """
    values, (first, second, *_) = _variables(x=x, y=y, **({} if z is None else {"z": z}))
    if len(first + second) != 2:
        raise InputError("x and y must each be one gene.")
    rows = transformed(values, options["transform"] or "standardize")
    return gaussian.conditional_information(rows[0], rows[1], rows[2:]) / NATS_PER[options["unit"] or "nats"]
