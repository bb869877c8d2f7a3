"""The public function ``search_pairs``."""

from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from ..common_options import DryRun
from ..methods.pairs.options import PairOptions, PairSettings
from ..options import checked

if TYPE_CHECKING:
    from ..execution.budget import Estimate
    from ..results.models import PairModels


@overload
def search_pairs(
    data: object, *, dry_run: Literal[False] = False, **options: Unpack[PairOptions]
) -> PairModels: ...
@overload
def search_pairs(data: object, *, dry_run: Literal[True], **options: Unpack[PairOptions]) -> Estimate: ...
@checked
def search_pairs(data: object, *, dry_run: DryRun = False, **options: Unpack[PairOptions]) -> Any:
    """Find the two regulators that act together on each gene.

    The search is exhaustive. MI3 (Luo, Hankenson and Woolf 2008) scores a target T and regulators R1 and R2
    by I(T; R1 | R2) + I(T; R2 | R1). Each model comes with tests of whether it
    holds at all, of each regulator, and of whether the two do more than add.

    Parameters
    ----------
    data
        An array or data frame of samples by genes, an AnnData, a Bioconductor object, or a path.
    given
        A gene that is the first regulator of every model.
    min_mi
        With given: keep targets whose mutual information with it is at least this.
    score
        The score of a model.
    top
        Models kept for each target.
    estimator
        How information is estimated: by regression on a series of polynomials, by the paper's exact kernel,
        by its grid form, by the quicker of those two (kernel), or in bins. If left out: series, or kernel
        where a bandwidth is named.
    transform
        Normal scores that keep extreme samples, ranks, normal scores, or values as given. If left out:
        extremes for the series estimator (normal if the values are not logs), and rank for the others.
    bandwidth
        The kernel's width, by rule or in standard deviations; silverman if left out.
    permutations
        0 leaves out all tests. The series estimator draws no shuffles. For the others this is the number of
        shuffled targets in all, chosen from the number and variety of targets if left out.
    given_shuffles
        With given: 0 leaves out the test of cofactors. Any other number runs it; it draws no shuffles.

    Returns
    -------
    PairModels
        The best models of each target. A dry run returns an ``Estimate``.

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes()
    >>> models = mi3net.search_pairs(data, targets="u5", top=1)
    >>> models.table[["regulator_1", "regulator_2"]].values.tolist()
    [['u3', 'x1']]
    """
    # Imported only now, so that help does not wait for NumPy and Numba.
    from ..methods.pairs.job import PairJob
    from .inputs import run_job

    return run_job(PairJob, data, PairSettings.of(options, dry_run=dry_run))
