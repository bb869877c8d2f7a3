"""The blocks of an edge ranking, and its time and memory."""

from ...data.expression import BLOCK_VALUES, Expression
from ...execution.budget import Estimate, product_rate, resident_bytes
from .known import Known
from .learning import MOST_EXAMPLES
from .nonlinear import anchor_count
from .profiles import COMPONENTS, panel_size
from .stepwise import PARTS, subsample_count


def default_rounds(expression: Expression) -> int:
    """64 searches for each target, and up to 4,096 where the job is so small that they cost little."""
    return min(max(20_000_000 // (len(expression.regulators) * len(expression.targets)), 64), 4096)


def block_size(expression: Expression) -> int:
    """Each block computes the regulators' covariances anew, so it holds more targets where they are many."""
    n_regulators = len(expression.regulators)
    most = max(16, 2 * BLOCK_VALUES // max(expression.n_samples, n_regulators // 2))
    return min(max(256, n_regulators // 2), most)


def estimate(expression: Expression, known: Known | None, rounds: int, n_blocks: int, cores: int) -> Estimate:
    """Work is counted in flops. Steps other than matrix products count as the flops that take as long."""
    n_samples, n_genes = expression.matrix.shape
    n_regulators, n_targets = len(expression.regulators), len(expression.targets)
    n_pairs, panel = n_regulators * n_targets, panel_size(n_genes, n_samples)
    subsamples, anchors = subsample_count(rounds, n_samples), anchor_count(n_regulators, n_targets, n_samples)
    small, large = sorted((panel, n_samples))
    components, cores = min(small, COMPONENTS), min(cores, n_blocks)

    # Time, in flops, with a term for each step of the method.
    factors = small**2 * (large + 12 * small) + n_samples * (n_regulators**2 + 4000 * (panel + n_regulators))
    covariances = subsamples * (n_samples / PARTS + 30) * (2 * n_pairs + n_blocks * n_regulators**2)
    searches = rounds * n_targets * (n_regulators + 40) * 400
    rows = n_targets * n_samples * (2 * n_regulators * (anchors + 4) + 18_000 + 60 * (subsamples + anchors))
    sharing = n_targets**2 * (2 * components + 400)
    table = 20_000 * n_pairs
    learning = learning_bytes = 0
    if known is not None:
        examples, n_known = min(known.confidence.nnz, n_targets), n_targets * len(known.regulators)
        learning = (
            2 * examples * (min(examples, MOST_EXAMPLES) ** 2 + n_targets * (components + 200) + n_known)
        )
        learning_bytes = 56 * n_known + 16 * min(examples, MOST_EXAMPLES) ** 2 * cores
    flops = factors + table + learning + (covariances + searches + rows + sharing) / cores

    # Memory, in bytes: what all blocks share, what they work in, and the matrices of all pairs.
    block = -(-n_targets // n_blocks)
    shared = 4 * (n_regulators * (8 * n_samples + n_regulators + 3 * rounds) + 3 * panel * n_samples)
    shared += 8 * subsamples * n_samples // PARTS + 8 * n_targets * components
    working = 4 * cores * (n_regulators**2 + block * (20 * n_samples + 12 * n_regulators))
    peak = max(working + 18 * n_pairs, 14 * n_pairs + learning_bytes, 56 * n_pairs)
    memory = resident_bytes(expression) + shared + peak
    return Estimate(
        f"Ranking {n_pairs:,} edges on {n_samples:,} samples", flops / product_rate(), memory, cores
    )
