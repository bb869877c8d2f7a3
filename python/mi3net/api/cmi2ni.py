"""The public function ``cmi2ni``."""

from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

from ..common_options import DryRun
from ..methods.cmi2ni.options import Cmi2niOptions, Cmi2niSettings
from ..options import checked

if TYPE_CHECKING:
    from ..execution.budget import Estimate
    from ..results.direct import DirectNetwork


@overload
def cmi2ni(
    data: object, *, dry_run: Literal[False] = False, **options: Unpack[Cmi2niOptions]
) -> DirectNetwork: ...
@overload
def cmi2ni(data: object, *, dry_run: Literal[True], **options: Unpack[Cmi2niOptions]) -> Estimate: ...
@checked
def cmi2ni(data: object, *, dry_run: DryRun = False, **options: Unpack[Cmi2niOptions]) -> Any:
    """Separate direct associations from indirect ones.

    CMI2NI (Zhang et al. 2015) starts from all pairs whose mutual information reaches the threshold. Order L
    then conditions each edge on every L of its common neighbours, and removes it if its strength falls
    under the threshold. With ``regulators``, only pairs that hold a regulator are tested, only regulators
    are conditioned on, and edges point from regulator to target.

    Parameters
    ----------
    data
        An array or data frame of samples by genes, an AnnData, a Bioconductor object, or a path.
    threshold
        Remove pairs weaker than this, in the chosen unit. If left out: the larger of 0.03 nats and the
        mutual information that is significant at a 5% false discovery rate, or 0.03 nats with the paper
        preset.
    max_order
        Condition on at most this many genes at once. If left out, go on as far as max_tests allows.
    measure
        Conditional mutual inclusive information (CMI2NI), or conditional mutual information (PCA-CMI).
    combine
        An edge's strength is the minimum, maximum or geometric mean over its conditioning sets.
    schedule
        Judge all edges against the same graph, or one by one in the order of the input.
    transform
        Ranks made normal, ranks, or values as given. With auto, values as given for a series of single
        knock-outs, and else ranks made normal.
    near_copy
        Genes correlated at least this strongly are copies. A copy can explain its twin's edge only if it is
        the closer of the two to the other end; 1 turns the rule off.
    max_tests
        Without max_order: stop before an order that needs more conditional tests than this. If left out,
        1e11 for order 1, 1e10 for order 2 and 1e9 for each higher one.

    Returns
    -------
    DirectNetwork
        The edges that are left, and what explained the others. A dry run returns an ``Estimate``.

    Examples
    --------
    >>> data, truth = mi3net.datasets.nine_genes()
    >>> mi3net.cmi2ni(data).explain("x1", "u1")["kept"]
    True
    """
    # Imported only now, so that help does not wait for NumPy and Numba.
    from ..methods.cmi2ni.job import Cmi2niJob
    from .inputs import run_job

    return run_job(Cmi2niJob, data, Cmi2niSettings.of(options, dry_run=dry_run))
