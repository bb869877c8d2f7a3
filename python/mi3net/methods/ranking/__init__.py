"""Which regulator-target edges to trust most."""

from typing import TYPE_CHECKING, Annotated, Any, Unpack

from ... import common_options as common
from ...options import Option, documented, resolve

if TYPE_CHECKING:
    from ...execution.budget import Estimate
    from ...results.network import Network


@documented
def rank_edges(
    data: Any,
    *,
    regulators: common.Regulators = None,
    targets: common.Targets = None,
    covariates: common.Covariates = None,
    rounds: Annotated[
        int | None,
        Option(
            "Randomised searches per target; more make the ranking steadier. If left out, 256, and up to "
            "4,096 in small jobs.",
            at_least=1,
            at_most=100_000,
        ),
    ] = None,
    rng: common.Seed = 0,
    n_jobs: common.Jobs = None,
    client: common.Client = None,
    checkpoint: common.Checkpoint = None,
    progress: common.Progress = True,
    dry_run: common.DryRun = False,
    max_hours: common.MaxHours = None,
    **preparation: Unpack[common.Preparation],
) -> "Network | Estimate":
    """Rank every regulator-target edge by conditional mutual information.

    For each target, many randomised searches choose a few regulators one after another, and credit each
    with what it adds to those before it. Squares and products of regulators take part where they are
    significant. As far as broad factors (growth, cell state) drive the data, the weight comes instead from
    the information that is left once those are damped. A weight is a share, for ranking: it has no unit, and
    is not a probability.

    ``data`` is an array or data frame of samples by genes, an AnnData, a Bioconductor object or a file.
    Returns a directed, signed ``Network``.
    """
    settings = resolve(rank_edges, locals())
    from .job import run

    return run(data, settings)
