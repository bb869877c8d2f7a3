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
) -> Network: ...
@overload
def rank_edges(data: object, *, dry_run: Literal[True], **options: Unpack[RankingOptions]) -> Estimate: ...
@checked
def rank_edges(data: object, *, dry_run: DryRun = False, **options: Unpack[RankingOptions]) -> Any:
    """Rank all regulator-target edges.

    For each target, many randomised searches choose a few regulators one after another, and credit each
    with the information that it adds to those before it. As far as broad factors (growth, cell state) drive
    the data, the weight comes instead from the correlation that is left once those are damped. Like targets
    share their evidence. Known edges and labelled perturbations, where given, improve the ranking much.
    A weight is for ranking and has no unit; ``q_value`` says whether chance could explain an edge.

    Parameters
    ----------
    data
        An array or data frame of samples by genes, an AnnData, a Bioconductor object, or a path.
    known
        Edges that are known already, with or without signs and confidences: an edge table, a matrix of
        sources by targets, each regulator's targets, a GMT file or a result. New targets are found by their
        likeness to the known ones, as far as cross-validation shows that the known edges fit the data.
    known_columns
        Of a table: the columns of the source, the target, and perhaps the weight and the sign, by heading or
        number. Of a matrix: 'rows' and 'columns', the sources' first. If left out, the headings decide.
    rounds
        Randomised searches per target; more make the ranking steadier. If left out, 64, and up to 4,096 in
        small jobs.

    Returns
    -------
    Network
        Directed and signed edges, strongest first, each with a ``q_value``. With ``known``, a column of that
        name marks those edges, and ``known_fit`` says how well they fit. A dry run returns an ``Estimate``.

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

    if options["known"] is not None:
        from .known import known_table

        options["known"] = known_table(options["known"], options["known_columns"])
    return run_job(RankingJob, data, RankingSettings.of(options, dry_run=dry_run))
