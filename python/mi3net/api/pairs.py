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
) -> "PairModels": ...
@overload
def search_pairs(data: object, *, dry_run: Literal[True], **options: Unpack[PairOptions]) -> "Estimate": ...
@checked
def search_pairs(data: object, *, dry_run: DryRun = False, **options: Unpack[PairOptions]) -> Any:
    """Find the two regulators that act together on each gene.

    The search is exhaustive. MI3 (Luo, Hankenson and Woolf 2008) scores a target T and regulators R1 and R2
    by I(T; R1 | R2) + I(T; R2 | R1). By default genes are ranked, and models are ordered by ``adjusted``:
    the score less that pair's mean score on shuffled targets.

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
    transform
        Ranks, ranks made normal, or values as given.
    estimator
        The exact kernel, or its grid form, whose cost is linear in the samples; kernel takes the grid above
        3,000 samples.
    permutations
        Shuffled targets in all, for adjusted scores and p-values; 0 for neither. Chosen from the number and
        variety of targets if left out.
    given_shuffles
        With given and permutations: searches with given shuffled, for the cofactors' expected counts and
        q-values; 0 for none.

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
