"""Which associations are direct: CMI2NI and PCA-CMI."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from ... import common_options as common
from ...options import Option, documented, resolve

if TYPE_CHECKING:
    from ...execution.budget import Estimate
    from ...results.direct import DirectNetwork


@documented
def cmi2ni(
    data: Any,
    *,
    regulators: common.Regulators = None,
    threshold: Annotated[
        float | None,
        Option(
            "Remove pairs weaker than this, in the chosen unit. If left out: the larger of 0.03 nats and the "
            "mutual information that is significant at a 5% false discovery rate, or 0.03 nats with the "
            "paper preset.",
            at_least=0,
        ),
    ] = None,
    max_order: Annotated[
        int | None,
        Option(
            "Condition on at most this many genes at once. If left out, go on as far as max_tests allows.",
            at_least=0,
        ),
    ] = None,
    measure: Annotated[
        Literal["cmi2", "cmi"],
        Option(
            "Conditional mutual inclusive information (CMI2NI), or conditional mutual information (PCA-CMI)."
        ),
    ] = "cmi2",
    combine: Annotated[
        Literal["min", "max", "gmean"] | None,
        Option(
            "An edge's strength is the minimum, maximum or geometric mean over its conditioning sets.",
            default="min",
            paper="max",
        ),
    ] = None,
    schedule: Annotated[
        Literal["stable", "sequential"] | None,
        Option(
            "Judge all edges against the same graph, or one by one in the order of the input.",
            default="stable",
            paper="sequential",
        ),
    ] = None,
    transform: Annotated[
        Literal["normal", "rank", "standardize"] | None,
        Option("Ranks made normal, ranks, or values as given.", default="normal", paper="standardize"),
    ] = None,
    near_copy: Annotated[
        float | None,
        Option(
            "Genes correlated at least this strongly are copies. A copy can explain its twin's edge only if "
            "it is the closer of the two to the other end; 1 turns the rule off.",
            default=0.95,
            paper=1.0,
            at_least=0.5,
            at_most=1,
        ),
    ] = None,
    max_tests: Annotated[
        float | None,
        Option(
            "Without max_order: stop before an order that needs more conditional tests than this. If left "
            "out, 1e11 for order 1, 1e10 for order 2 and 1e9 for each higher one.",
            at_least=0,
        ),
    ] = None,
    covariates: common.Covariates = None,
    strata: common.Strata = None,
    subsamples: common.Subsamples = 0,
    donor: common.Donor = None,
    unit: common.Unit = None,
    preset: common.Preset = None,
    rng: common.Seed = 0,
    n_jobs: common.Jobs = None,
    client: common.Client = None,
    checkpoint: common.Checkpoint = None,
    progress: common.Progress = True,
    dry_run: common.DryRun = False,
    max_hours: common.MaxHours = None,
    **preparation: Unpack[common.Preparation],
) -> "DirectNetwork | Estimate":
    """Keep the associations that no other genes explain.

    CMI2NI (Zhang et al. 2015) starts from all pairs whose mutual information reaches the threshold. Order L
    then conditions each edge on every L of its common neighbours, and removes it if its strength falls
    under the threshold. With ``regulators``, only pairs that hold a regulator are tested, only regulators
    are conditioned on, and edges point from regulator to target.

    ``data`` is an array or data frame of samples by genes, an AnnData, a Bioconductor object or a file.
    Returns a ``DirectNetwork``.
    """
    settings = resolve(cmi2ni, locals())
    from .job import run

    return run(data, settings)
