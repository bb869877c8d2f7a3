"""The public function ``rank_edges``."""

from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from ..common_options import DryRun
from ..methods.ranking.options import RankingOptions, RankingSettings
from ..options import checked

if TYPE_CHECKING:
    from ..execution.budget import Estimate
    from ..results.network import Network


@overload
def rank_edges(
    data: object, *, dry_run: Literal[False] = False, **options: Unpack[RankingOptions]
) -> "Network": ...
@overload
def rank_edges(data: object, *, dry_run: Literal[True], **options: Unpack[RankingOptions]) -> "Estimate": ...
@checked
def rank_edges(data: object, *, dry_run: DryRun = False, **options: Unpack[RankingOptions]) -> Any:
    """Rank all regulator-target edges.

    For each target, many randomised searches choose a few regulators one after another, and credit each
    with the information that it adds to those before it. Squares and products of regulators take part where
    they are significant. As far as broad factors (growth, cell state) drive the data, the weight comes
    instead from the information that is left once those are damped. A weight is a share, for ranking: it has
    no unit, and is not a probability.

    Parameters
    ----------
    data
        An array or data frame of samples by genes, an AnnData, a Bioconductor object, or a path.
    rounds
        Randomised searches per target; more make the ranking steadier. If left out, 256, and up to 4,096 in
        small jobs.

    Returns
    -------
    Network
        Directed and signed edges, strongest first. A dry run returns an ``Estimate``.

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes()
    >>> net = mi3net.rank_edges(data, regulators=["x1", "x2", "x3"], targets="u1")
    >>> net.edges["source"][0]
    'x1'
    """
    # Imported only now, so that help does not wait for NumPy and Numba.
    from ..methods.ranking.job import RankingJob
    from .inputs import run_job

    return run_job(RankingJob, data, RankingSettings.of(options, dry_run=dry_run))
