"""The public function ``compare_edges``."""

from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from ..common_options import DryRun
from ..methods.compare.options import CompareOptions, CompareSettings
from ..options import checked

if TYPE_CHECKING:
    from ..execution.budget import Estimate
    from ..results.comparison import Comparison


@overload
def compare_edges(
    data: object, *, dry_run: Literal[False] = False, **options: Unpack[CompareOptions]
) -> Comparison: ...
@overload
def compare_edges(data: object, *, dry_run: Literal[True], **options: Unpack[CompareOptions]) -> Estimate: ...
@checked
def compare_edges(data: object, *, dry_run: DryRun = False, **options: Unpack[CompareOptions]) -> Any:
    """Find the edges that differ between two conditions.

    An edge's effect is the correlation of its two genes within a condition, once depth, cell states and
    covariates are allowed for. The test does not count a change that follows from a gene's own level or
    spread, from the mix of cell types, or from another regulator.

    Parameters
    ----------
    data
        An array or data frame of samples by genes, an AnnData, a Bioconductor object, or a path.
    condition
        The column of the sample table that holds each sample's condition.
    levels
        The two values of that column to compare, the reference first. If the column has just two, it can be
        left out: the reference is then the one named like a control, or else the first.

    Returns
    -------
    Comparison
        Every regulator-target pair, by rising p-value. A dry run returns an ``Estimate``.

    Examples
    --------
    >>> data = mi3net.datasets.nine_genes().data
    >>> data.iloc[175:, 3] *= -1  # u1 now falls with x1
    >>> adata = anndata.AnnData(data)
    >>> adata.obs["arm"] = ["control"] * 175 + ["treated"] * 175
    >>> changes = mi3net.compare_edges(adata, condition="arm", regulators=["x1", "x2", "x3"])
    >>> changes.edges.query("q_value < 0.05")[["source", "target"]].to_numpy().tolist()
    [['x1', 'u1']]
    """
    # Imported only now, so that help does not wait for NumPy and Numba.
    from ..methods.compare.job import CompareJob
    from ..methods.compare.levels import with_levels
    from .inputs import run_job

    return run_job(CompareJob, data, CompareSettings.of(options, dry_run=dry_run), with_levels)
