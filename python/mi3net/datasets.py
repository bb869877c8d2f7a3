"""The human transcription factors, and simulated expression data with the edges that made them."""

from importlib.resources import files
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from .messages import InputError
from .options import Option, checked

Samples = Annotated[int, Option("Samples to draw.", at_least=2)]
Seed = Annotated[int, Option("Seed of the simulation.", at_least=0)]

# The regulators of each dependent gene in the nine-gene network.
_PARENTS = {
    "u1": ("x1",),
    "u2": ("x1", "x2"),
    "u3": ("x2", "x3"),
    "u4": ("x1", "x2", "x3"),
    "u5": ("x1", "u3"),
    "u6": ("u1", "u3", "u5"),
}
_EDGES = [(parent, child) for child, parents in _PARENTS.items() for parent in parents]
_TILES = 11

# Two regulators' activities p and q lie between 0 and 1. A gate is a pair of numbers (own, joint), and its
# output is own * (p + q) + joint * p * q.
_GATES = {"and": (0, 1), "or": (1, -1), "xor": (1, -2)}
# As float64, so many values take 8 GB.
_MOST_VALUES = 1 << 30


class Simulation(NamedTuple):
    """Simulated data, and the network that made them.

    Attributes
    ----------
    data
        Samples by genes.
    truth
        A ``source`` and a ``target`` for each true edge.
    """

    data: pd.DataFrame
    truth: pd.DataFrame


def transcription_factors() -> list[str]:
    """The human transcription factors, for ``regulators``.

    The list is that of Lambert et al. 2018, "The Human Transcription Factors", Cell 172:650-665. Please cite
    them when you use it. Its symbols are those of 2018.

    Returns
    -------
    list of str
        1,639 gene symbols, in alphabetical order.

    Examples
    --------
    >>> "STAT1" in mi3net.datasets.transcription_factors()
    True
    """
    return files("mi3net").joinpath("transcription_factors.txt").read_text(encoding="utf-8").split()


@checked
def nine_genes(n_samples: Samples = 350, rng: Seed = 0) -> Simulation:
    """The MI3 paper's network: 3 independent genes, 6 dependent ones and 13 edges.

    The equations are a reconstruction that agrees with what the paper's main text says of them.

    Returns
    -------
    Simulation
        ``data``, with the genes x1 to x3 and u1 to u6, and ``truth``.

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes(100)
    >>> data.shape, len(truth)
    ((100, 9), 13)
    """
    _check_size(n_samples, 9)
    random = np.random.default_rng(rng)
    genes = _upstream(random, n_samples)
    genes |= _downstream(random, x1=random.normal(0, 1, n_samples), **genes)
    return _simulation(pd.DataFrame({name: genes[name] for name in ("x1", "x2", "x3", *_PARENTS)}), _EDGES)


@checked
def tiled(n_samples: Samples = 350, rng: Seed = 0) -> Simulation:
    """Eleven linked copies of the nine-gene network: 99 genes and 165 edges.

    The tiles form a ring, but the genes form no cycle: each tile's x1 follows u3 of the tile before it and
    x3 of the tile after it, and keeps a standard deviation of about 1.

    Returns
    -------
    Simulation
        ``data``, with the genes x1_01 to u6_11, and ``truth``.

    Examples
    --------
    >>> data, truth = mi3net.datasets.tiled(100)
    >>> data.shape, len(truth)
    ((100, 99), 165)
    """
    _check_size(n_samples, 9 * _TILES)
    random = np.random.default_rng(rng)
    upstream = [_upstream(random, n_samples) for _ in range(_TILES)]
    columns: dict[str, np.ndarray] = {}
    edges = []

    def named(gene: str, tile: int) -> str:
        return f"{gene}_{tile + 1:02}"

    for tile, genes in enumerate(upstream):
        before, after = (tile - 1) % _TILES, (tile + 1) % _TILES
        # u3 is a ratio with heavy tails, which the cube in u1 would blow up.
        x1 = np.tanh(2 * upstream[before]["u3"] - 1) + 0.07 * upstream[after]["x3"]
        genes = genes | _downstream(random, x1=random.normal(x1, 0.2), **genes)
        columns |= {named(gene, tile): genes[gene] for gene in ("x1", "x2", "x3", *_PARENTS)}
        edges += [(named("u3", before), named("x1", tile)), (named("x3", after), named("x1", tile))]
        edges += [(named(source, tile), named(target, tile)) for source, target in _EDGES]
    return _simulation(pd.DataFrame(columns), edges)


@checked
def gates(
    n_genes: Annotated[int, Option(at_least=3)] = 100,
    *,
    n_regulators: Annotated[int | None, Option(at_least=2)] = None,
    n_samples: Samples = 350,
    noise: Annotated[float, Option(at_least=0, at_most=1000)] = 0.5,
    confounders: Annotated[float, Option(at_least=0, at_most=1)] = 0.1,
    rng: Seed = 0,
) -> Simulation:
    """A network of any size, whose targets are soft AND, OR and XOR gates of two regulators.

    Parameters
    ----------
    n_genes
        Genes in all: regulators, confounders and targets.
    n_regulators
        Independent regulators; a fifth of the genes if left out.
    noise
        Standard deviation of the noise, where the signal's is 1.
    confounders
        Share of the other genes that are noisy copies of a regulator. Such a copy goes with all targets of
        its regulator, and acts on none.

    Returns
    -------
    Simulation
        In ``data``, regulators are named R1..., confounders C1... and targets T1..., padded with zeros to one
        width. ``truth`` also has the column ``gate``: "and", "or", "xor" or, for a confounder, "copy".

    Examples
    --------
    >>> data, truth = mi3net.datasets.gates(8, n_regulators=2, confounders=0)
    >>> truth["gate"].unique().tolist()
    ['and', 'or', 'xor']
    """
    n_regulators = n_regulators or max(2, n_genes // 5)
    if n_regulators >= n_genes:
        raise InputError(f"n_genes ({n_genes}) includes the regulators, so it must exceed {n_regulators}.")
    _check_size(n_samples, n_genes)
    n_copies = int(confounders * (n_genes - n_regulators))
    n_targets = n_genes - n_regulators - n_copies
    random = np.random.default_rng(rng)
    copied = random.integers(n_regulators, size=n_copies)
    first = random.integers(n_regulators, size=n_targets)
    second = (first + random.integers(1, n_regulators, size=n_targets)) % n_regulators
    kinds = np.resize(list(_GATES), n_targets)

    values = random.standard_normal((n_genes, n_samples))
    values[n_regulators:] *= noise
    regulators, copies, targets = np.split(values, [n_regulators, n_regulators + n_copies])
    copies += regulators[copied]
    activity = (1 + np.tanh(1.5 * regulators)) / 2
    for target, kind, one, other in zip(targets, kinds, first, second, strict=True):
        own, joint = _GATES[kind]
        signal = own * (activity[one] + activity[other]) + joint * activity[one] * activity[other]
        target += (signal - signal.mean()) / signal.std()

    names = np.array([*_numbered("R", n_regulators), *_numbered("C", n_copies), *_numbered("T", n_targets)])
    edges = {
        "source": names[np.concatenate([copied, np.column_stack([first, second]).ravel()])],
        "target": np.repeat(names[n_regulators:], [1] * n_copies + [2] * n_targets),
        "gate": ["copy"] * n_copies + np.repeat(kinds, 2).tolist(),
    }
    return _simulation(pd.DataFrame(values.T, columns=names, copy=False), edges)


def _upstream(random: np.random.Generator, n_samples: int) -> dict[str, np.ndarray]:
    """The genes of a tile that do not depend on x1."""
    x2, x3 = random.normal(10, 5, n_samples), random.normal(0, 10, n_samples)
    return {"x2": x2, "x3": x3, "u3": random.normal((x2 - x3) / (x2 + 10), 0.05)}


def _downstream(
    random: np.random.Generator, x1: np.ndarray, x2: np.ndarray, x3: np.ndarray, u3: np.ndarray
) -> dict[str, np.ndarray]:
    switch = np.where(x1 + 10 >= x2, x1, x2 / 10)
    u1 = random.normal(x1**3, 0.1)
    u5 = random.normal(np.logaddexp(x1, u3), 0.1)
    return {
        "x1": x1,
        "u1": u1,
        "u2": random.normal(switch, 0.1),
        "u4": random.normal(switch + np.sin(x3), 0.1),
        "u5": u5,
        "u6": random.normal((u1 + u5) * u3 / 2, 0.05),
    }


def _check_size(n_samples: int, n_genes: int) -> None:
    if n_samples * n_genes > _MOST_VALUES:
        raise InputError(
            f"{n_samples:,} samples by {n_genes:,} genes is over the limit of {_MOST_VALUES:,} simulated "
            "values. Ask for fewer."
        )


def _numbered(prefix: str, count: int) -> list[str]:
    width = len(str(count))
    return [f"{prefix}{number:0{width}}" for number in range(1, count + 1)]


def _simulation(data: pd.DataFrame, edges: list[tuple[str, str]] | dict[str, object]) -> Simulation:
    data.index = pd.Index(_numbered("sample", len(data)))
    return Simulation(
        data, pd.DataFrame(edges, columns=None if isinstance(edges, dict) else ["source", "target"])
    )
