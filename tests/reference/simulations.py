"""Data with known answers, for the tests and benchmarks of the pair search."""

import numpy as np
import pandas as pd

KINDS = ("gaussian", "heavy", "sparse", "mixed")


def frame(regulators, targets):
    """Samples by genes, and the options that name the two roles."""
    names = {
        "regulators": [f"R{i:04d}" for i in range(len(regulators))],
        "targets": [f"T{i:04d}" for i in range(len(targets))],
    }
    return pd.DataFrame(
        np.vstack([regulators, targets]).T, columns=names["regulators"] + names["targets"]
    ), names


def zero_inflated(values, zeros):
    """Each row with the lowest share ``zeros`` of its values set to 0."""
    cuts = [
        np.quantile(row, share)
        for row, share in zip(values, np.broadcast_to(zeros, len(values)), strict=True)
    ]
    return np.maximum(values - np.array(cuts)[:, None], 0)


def shaped(values, kind, rng):
    """Gaussian rows, bent into another distribution."""
    if kind == "heavy":
        return np.sinh(1.5 * values)
    if kind == "sparse":
        return zero_inflated(values, rng.uniform(0.5, 0.9, len(values)))
    if kind == "mixed":
        return np.vstack([shaped(values[[row]], KINDS[row % 3], rng) for row in range(len(values))])
    return values


def correlated(n_genes, n_samples, rng):
    """Gaussian genes in four blocks, with a correlation of 0.5 within a block."""
    return (
        rng.normal(size=(4, n_samples))[np.arange(n_genes) % 4] + rng.normal(size=(n_genes, n_samples))
    ) / 2**0.5


def null_data(kind, n_samples, rng, n_regulators=12, n_targets=600):
    regulators = shaped(correlated(n_regulators, n_samples, rng), kind, rng)
    return frame(regulators, shaped(rng.normal(size=(n_targets, n_samples)), kind, rng))


def confounded(cause, n_samples, rng, n_regulators=12, n_targets=300):
    """Genes that are independent but for a batch or for sequencing depth, and the sample table."""
    n_genes = n_regulators + n_targets
    if cause == "batch":
        column = rng.integers(3, size=n_samples)
        values = rng.normal(size=(n_genes, 3))[:, column] * 0.7 + rng.normal(size=(n_genes, n_samples))
    else:
        column = rng.lognormal(0, 0.6, n_samples)
        values = rng.poisson(rng.lognormal(0.3, 1, (n_genes, 1)) * column).astype(float)
    data, names = frame(values[:n_regulators], values[n_regulators:])
    data.index = [f"s{i}" for i in range(n_samples)]
    return data, names | {"sample_table": pd.DataFrame({cause: column}, index=data.index)}


def one_regulator(kind, n_samples, rng, n_regulators=12, n_targets=240):
    """Target i follows regulator i modulo their number, weakly or strongly, and not always linearly."""
    latent = correlated(n_regulators, n_samples, rng)
    regulators = shaped(latent, kind, rng)
    source = np.arange(n_targets) % n_regulators
    signal = np.where(regulators[source] == 0, -1, latent[source])
    signal[::5] = np.abs(signal[::5]) * 2
    noise = rng.choice([0.2, 0.5, 1], (n_targets, 1)) * rng.normal(size=(n_targets, n_samples))
    return frame(regulators, shaped(signal + noise, kind, rng))


def xor_among_nulls(rng, n_nulls=2000):
    """Target i < 10 is the XOR of regulators 2i and 2i + 1, with noise of half its spread."""
    regulators = rng.normal(size=(40, 300))
    gates = np.sign(regulators[0:20:2] * regulators[1:20:2]) + 0.5 * rng.normal(size=(10, 300))
    return frame(regulators, np.vstack([gates, rng.normal(size=(n_nulls, 300))]))


def planted_pairs(rng, n_targets=100, n_samples=300):
    """20 dense and 20 sparse regulators; the first half of the targets follow a dense pair."""
    sparse = rng.lognormal(0, 0.5, (20, n_samples)) * (rng.random((20, n_samples)) > 0.8)
    regulators = np.vstack([rng.normal(size=(20, n_samples)), sparse])
    standard = (regulators - regulators.mean(axis=1, keepdims=True)) / regulators.std(axis=1, keepdims=True)
    pairs = np.sort([rng.choice(20, 2, replace=False) + 20 * (2 * i >= n_targets) for i in range(n_targets)])
    data, names = frame(
        regulators, 0.5 * standard[pairs].sum(axis=1) + rng.normal(size=(n_targets, n_samples))
    )
    return data, names, np.array(names["regulators"])[pairs]


def log_counts(latent, rng):
    return np.log1p(rng.poisson(0.8 * np.exp(latent)))


def cofactor_and_hub(n_samples, rng, sparse):
    """Of 60 targets, 15 are a XOR of the first two of 40 regulators, and 15 follow the third alone."""
    regulators = rng.normal(size=(40, n_samples))
    targets = rng.normal(0, 0.7, (60, n_samples))
    targets[:15] += np.sign(regulators[0] * regulators[1])
    targets[15:30] += regulators[2]
    return frame(*(log_counts(genes, rng) if sparse else genes for genes in (regulators, targets)))


def _on(x):
    return 1 / (1 + np.exp(-3 * x))


SHAPES = {
    "sum": lambda x, y: x + y,
    "and": lambda x, y: _on(x) * _on(y),
    "or": lambda x, y: 1 - _on(-x) * _on(-y),
    "xor": lambda x, y: np.sign(x * y),
    "maximum": np.maximum,
    "absolute difference": lambda x, y: np.abs(x - y),
    "switch": lambda x, y: np.where(y > 0, x, 0),
    "sin(2x) + sin(2y)": lambda x, y: np.sin(2 * x) + np.sin(2 * y),
    "sin(1.5 (x + y))": lambda x, y: np.sin(1.5 * (x + y)),
    "checkerboard": lambda x, y: np.sin(3 * x) * np.sin(3 * y),
}


def planted(regulators, shape, n_targets, rng):
    """Standardised signals of random pairs of the regulators, and the names of those pairs."""
    pairs = np.sort([rng.choice(len(regulators), 2, replace=False) for _ in range(n_targets)])
    signals = shape(*regulators[pairs.T])
    signals = (signals - signals.mean(axis=1, keepdims=True)) / signals.std(axis=1, keepdims=True)
    return signals, np.char.mod("R%04d", pairs)


def of_shape(name, rng, n_targets=100, noise=1.5, n_samples=300):
    """Targets of 40 independent regulators. Under "spread", a pair sets only its target's variance."""
    regulators = rng.normal(size=(40, n_samples))
    signals, pairs = planted(regulators, SHAPES.get(name, SHAPES["sum"]), n_targets, rng)
    errors = rng.normal(size=signals.shape)
    targets = np.exp(0.4 * signals) * errors if name == "spread" else signals + noise * errors
    return *frame(regulators, targets), pairs


def gates_in_counts(rng, n_targets=100, n_cells=4000, effect=0.5):
    """Poisson counts, over half of them zero: sums, ANDs and XORs of 36 correlated regulators."""
    latent = correlated(36, n_cells, rng)
    shapes = (SHAPES["sum"], SHAPES["and"], lambda x, y: np.tanh(1.5 * x) * np.tanh(1.5 * y))
    signals, pairs = map(
        np.vstack, zip(*(planted(latent, shape, n_targets, rng) for shape in shapes), strict=True)
    )
    rates = (latent, effect * signals + rng.normal(0, 0.5, signals.shape))
    counts = (rng.poisson(np.exp(rate + rng.normal(-0.7, 0.6, (len(rate), 1)))) for rate in rates)
    return *frame(*map(np.log1p, counts)), pairs


ADDITIVE = ("linear", "curved", "steps", "uneven variance", "heavy", "log rates", "many regulators")


def additive(kind, correlation, n_samples, rng, n_targets=300):
    """Targets on which two of 12 equally correlated regulators act without interacting."""
    shared = correlation**0.5 * rng.normal(size=n_samples)
    regulators = shared + (1 - correlation) ** 0.5 * rng.normal(size=(12, n_samples))
    x, y = regulators[np.transpose([rng.choice(12, 2, replace=False) for _ in range(n_targets)])]
    errors = rng.choice([0.3, 1], (n_targets, 1)) * rng.normal(size=x.shape)
    if kind == "log rates":
        return frame(log_counts(regulators + 1, rng), log_counts(0.6 * (x + y), rng))
    targets = {
        "curved": x**2 + np.tanh(2 * y) + errors,
        "steps": np.sign(x) + np.sin(2 * y) + errors,
        "uneven variance": x + y + errors * (0.3 + np.abs(x * y)),
        "many regulators": rng.normal(size=(n_targets, 12)) @ regulators + errors,
    }.get(kind, x + y + errors)
    return frame(*(shaped(genes, kind, rng) for genes in (regulators, targets)))
