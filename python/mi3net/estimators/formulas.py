"""Each measure as a sum of entropies, whatever estimator gives them.

A variable is a tuple of gene numbers, so ``x + y`` is the two taken together. The argument ``entropy`` gives
H of such a tuple, as one number or as an array over many models. In a pair model the target T is gene 0, and
the regulators R1 and R2 are genes 1 and 2.
"""

from collections.abc import Callable
from typing import Any

Genes = tuple[int, ...]
Entropy = Callable[[Genes], Any]

TARGET, FIRST, SECOND = (0,), (1,), (2,)


def mutual_information(entropy: Entropy, x: Genes, y: Genes) -> Any:
    """I(X; Y) = H(X) + H(Y) - H(X, Y)."""
    return entropy(x) + entropy(y) - entropy(x + y)


def conditional_mutual_information(entropy: Entropy, x: Genes, y: Genes, z: Genes) -> Any:
    """I(X; Y | Z) = I(X; Y, Z) - I(X; Z)."""
    return mutual_information(entropy, x, y + z) - mutual_information(entropy, x, z)


def interaction_information(entropy: Entropy, x: Genes, y: Genes, z: Genes) -> Any:
    """I(X; Y | Z) - I(X; Y), which is positive for synergy."""
    return conditional_mutual_information(entropy, x, y, z) - mutual_information(entropy, x, y)


def mi_1(entropy: Entropy) -> Any:
    return mutual_information(entropy, TARGET, FIRST)


def mi_2(entropy: Entropy) -> Any:
    return mutual_information(entropy, TARGET, SECOND)


def correlative(entropy: Entropy) -> Any:
    """I(T; R1, R2): all that the two regulators tell about the target."""
    return mutual_information(entropy, TARGET, FIRST + SECOND)


def coordinative(entropy: Entropy) -> Any:
    """I(T; R1, R2) - I(T; R1) - I(T; R2): how much more they tell together than apart."""
    return interaction_information(entropy, TARGET, FIRST, SECOND)


def mi3(entropy: Entropy) -> Any:
    """The sum of the two parts, which equals I(T; R1 | R2) + I(T; R2 | R1)."""
    return correlative(entropy) + coordinative(entropy)


def bn(entropy: Entropy) -> Any:
    """-H(T | R1, R2): the mean log likelihood by which a Bayesian network scores a node's parents."""
    return entropy(FIRST + SECOND) - entropy(TARGET + FIRST + SECOND)


def mi2(entropy: Entropy) -> Any:
    return mi_1(entropy) + mi_2(entropy)


SCORES = {"mi3": mi3, "dmi3": mi3, "bn": bn, "mi2": mi2}
PARTS = {"correlative": correlative, "coordinative": coordinative, "mi_1": mi_1, "mi_2": mi_2}


def weight(score: str, genes: Genes) -> float:
    """The coefficient of one entropy in a score: the score's value if that entropy is 1 and all others 0."""
    return float(SCORES[score](lambda asked: int(asked == genes)))
