"""What known edges teach about all pairs, and how far they deserve to be trusted.

Three clues speak for an edge: the target is like the regulator's known targets, it follows their activity,
and its weight from the data is high. The first two are computed without the target's own known edges, so no
edge vouches for itself, and every known edge is a held-out test of them.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.special import expit

from ...execution.runner import Runner
from ...execution.stage import Stage
from .known import CLEAR, Known
from .profiles import unit_length
from .weights import confirmed_share

# Two genes with the damped correlation r are alike by ((r + OFFSET) / (1 + OFFSET))^3.
OFFSET = 0.3
# The variance of a gene's labels that like genes do not share, where the shared variance is 1.
RIDGE = 0.5
# One regression learns from at most this many genes, as its time grows with their cube.
MOST_EXAMPLES = 3072
# Every regulator needs at least this many examples that are not its targets.
LEAST_COUNTEREXAMPLES = 500
# Likeness is an estimate of a probability, and means little below this.
LEAST_LIKENESS = 0.02
# The weight from the data keeps at least this exponent, so that it orders the pairs that nothing else does.
LEAST_EXPONENT = 0.1
# Pairs drawn to fit the clues' exponents, and to test the fit.
DRAWS = 40_000
# Known edges are trusted in full once their held-out AUROC is this far above what chance could give.
FULL_TRUST = 0.05


def learn(
    known: Known,
    weights: np.ndarray,
    coordinates: np.ndarray,
    following: np.ndarray,
    n_samples: int,
    seed: int,
    runner: Runner,
) -> dict[str, float]:
    """Re-weigh ``weights`` (targets by regulators) in place, and return the figures of the fit.

    Logistic regression on the logarithms of the clues gives each pair's probability p. With the trust t, its
    weight w becomes (-log(1 - p))^t w^(1 - t). That is p where p is small, and has no ties where p is near 1.
    """
    rng = np.random.default_rng(seed)
    examples = _examples(known.confidence, rng)
    n_parts = -(-len(examples) // MOST_EXAMPLES)
    shared = (unit_length(coordinates), known.confidence, examples)
    parts = [(part, n_parts) for part in range(n_parts)]
    likeness = np.zeros(following.shape, dtype=np.float32)
    stage = Stage("known-likeness", 1, "Learning from known edges", like_known_targets)
    for _, (part,) in runner.run(stage, shared, parts):
        likeness += part / n_parts

    from_data = weights[:, known.regulators]
    # Far below the mean, differences between weights are noise.
    floored = from_data + max(from_data.mean(), 1e-30)
    clues = [
        np.log(np.clip(likeness, 0, 1, out=likeness) + LEAST_LIKENESS, out=likeness),
        # Chance gives a squared correlation of about 1 / n, so smaller ones all count alike.
        np.log(following**2 + 2 / n_samples),
        np.log(floored),
    ]
    labels = known.confidence[examples].toarray()
    intercept, *exponents = _logistic_fit(clues, examples, labels, rng)
    log_odds = np.full_like(from_data, intercept)
    for exponent, clue in zip(exponents, clues, strict=True):
        log_odds += np.multiply(clue, exponent, out=clue)

    (auroc, auroc_of_data), error = _held_out_auroc(log_odds, from_data, examples, labels, rng)
    trust = float(np.clip((auroc - 0.5 - CLEAR * error) / FULL_TRUST, 0, 1))
    if trust:
        # The other regulators' weights are put on the same scale: the rate at which such weights are known.
        weights *= confirmed_share(from_data[examples], labels) ** trust
        weights[:, known.regulators] = np.logaddexp(0, log_odds) ** trust * floored ** (1 - trust)
    return {"edges": known.confidence.nnz, "auroc": auroc, "auroc_without": auroc_of_data, "trust": trust}


def _examples(confidence: sparse.csr_array, rng: np.random.Generator) -> np.ndarray:
    """The targets to learn from: those with a known edge, and others only if counterexamples are lacking.

    A gene that no known edge mentions has often just not been studied, so it is a poor counterexample.
    """
    mentioned = np.diff(confidence.indptr) > 0
    lacking = np.bincount(confidence.indices).max() + LEAST_COUNTEREXAMPLES - mentioned.sum()
    mentioned[rng.permutation(np.flatnonzero(~mentioned))[: max(lacking, 0)]] = True
    return np.flatnonzero(mentioned)


def like_known_targets(
    coordinates: np.ndarray, confidence: sparse.csr_array, examples: np.ndarray, part: tuple[int, int]
) -> tuple[np.ndarray]:
    """Kernel ridge regression of the known edges on the targets' coordinates, from one part of the examples.

    With the examples' kernel K, their labels Y and the labels' means m, let A = (K + RIDGE I)^-1 (Y - m). A
    gene with the kernel row k gets m + k A. An example gets what the other examples predict for it, which
    needs no new fit: its row of Y, less its row of A over its diagonal entry of the inverse.
    """
    examples = examples[part[0] :: part[1]]

    def kernel(genes: np.ndarray | slice) -> np.ndarray:
        alike = (coordinates[genes] @ coordinates[examples].T + OFFSET) / (1 + OFFSET)
        return np.multiply(alike * alike, alike, out=alike)

    labels = confidence[examples].toarray()
    means = labels.mean(axis=0)
    inverse = linalg.inv(kernel(examples) + RIDGE * np.eye(len(examples), dtype=np.float32))
    slopes = inverse @ (labels - means)
    predicted = np.empty(confidence.shape, dtype=np.float32)
    for start in range(0, len(predicted), MOST_EXAMPLES):
        genes = slice(start, start + MOST_EXAMPLES)
        predicted[genes] = means + kernel(genes) @ slopes
    predicted[examples] = labels - slopes / inverse.diagonal()[:, None]
    return (predicted,)


def _logistic_fit(
    clues: list[np.ndarray], examples: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> list[float]:
    """The intercept and each clue's slope. No slope is negative: a clue can only speak for an edge.

    Known pairs are rare, so they and the other pairs are sampled apart, and weighted back.
    """
    from scipy.optimize import minimize

    groups = [pairs for pairs in (np.flatnonzero(labels), np.flatnonzero(labels == 0)) if len(pairs)]
    samples = [pairs if len(pairs) <= DRAWS else rng.choice(pairs, DRAWS) for pairs in groups]
    counts = np.concatenate([np.full(len(s), len(g) / len(s)) for g, s in zip(groups, samples, strict=True)])
    rows, columns = np.divmod(np.concatenate(samples), labels.shape[1])
    x = np.stack([clue[examples[rows], columns] for clue in clues]).astype(float)
    centres = x.mean(axis=1)
    x, y = np.vstack([np.ones(len(rows)), x - centres[:, None]]), labels[rows, columns]
    counts /= labels.sum()

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        """A weak normal prior keeps the slopes finite where a clue separates the pairs perfectly."""
        log_odds, prior = slopes @ x, np.append(0, slopes[1:]) / labels.sum()
        value = counts @ (np.logaddexp(0, log_odds) - y * log_odds) + prior @ slopes / 2
        return value, x @ (counts * (expit(log_odds) - y)) + prior

    bounds = [(None, None), (0, None), (0, None), (LEAST_EXPONENT, None)]
    start = [np.log(labels.mean()), 1, 0, 1]
    intercept, *slopes = minimize(loss, start, jac=True, bounds=bounds, tol=1e-5).x.tolist()
    return [intercept - float(centres @ slopes), *slopes]


def _held_out_auroc(
    log_odds: np.ndarray,
    from_data: np.ndarray,
    examples: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
) -> tuple[list[float], float]:
    """How often each score puts a known target above another example, and the standard error by chance.

    Both genes are compared for the same regulator. Otherwise any collection would seem to fit, as a
    regulator with many known edges predicts its own held-out ones whatever the data are.
    """
    rows, columns = np.nonzero(labels)
    confidence = labels[rows, columns].astype(float)
    drawn = rng.choice(len(rows), DRAWS, p=confidence / confidence.sum())
    rivals = rng.integers(len(labels), size=DRAWS)
    # Where nearly every pair is known, as in a matrix of scores, the less confident ones are the rivals.
    usable = labels[rivals, columns[drawn]] < confidence[drawn]
    usable &= from_data[examples[rivals], columns[drawn]] > 0  # The regulator itself is no rival.
    if not usable.any():
        return [0.5, 0.5], 0.0
    winners, rivals, columns = examples[rows[drawn[usable]]], examples[rivals[usable]], columns[drawn[usable]]
    aurocs = [
        float(np.sign(score[winners, columns] - score[rivals, columns]).mean() + 1) / 2
        for score in (log_odds, from_data)
    ]
    # By chance a gene's rank is uniform, with the variance 1/12. At worst, all its edges share one rank.
    # The other two terms are for the rivals, which come from the same genes, and for the draws.
    by_gene = labels.sum(axis=1) / labels.sum()
    return aurocs, float(np.sqrt((by_gene @ by_gene + 1 / len(labels)) / 12 + 1 / (4 * usable.sum())))


def set_signs(signs: np.ndarray, known: Known, following: np.ndarray, n_samples: int) -> None:
    """A target that clearly follows or opposes an activity gets that sign. A known sign stays as given."""
    clear = np.abs(following) > CLEAR / np.sqrt(n_samples)
    chosen = np.where(clear, np.sign(following).astype(np.int8), signs[:, known.regulators])
    given = known.signs.astype(np.int8).toarray()
    signs[:, known.regulators] = np.where(given != 0, given, chosen)
