"""Which two regulators act together on each gene: MI3, dMI3, BN and MI2."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from ... import common_options as common
from ...options import Option, documented, resolve

if TYPE_CHECKING:
    from ...execution.budget import Estimate
    from ...results.models import PairModels


@documented
def search_pairs(
    data: Any,
    *,
    regulators: common.Regulators = None,
    targets: common.Targets = None,
    given: Annotated[str | None, Option("A gene that is the first regulator of every model.")] = None,
    min_mi: Annotated[
        float | None, Option("With given: keep targets whose mutual information with it is at least this.")
    ] = None,
    score: Annotated[Literal["mi3", "dmi3", "bn", "mi2"], Option("The score of a model.")] = "mi3",
    top: Annotated[int, Option("Models kept for each target.", at_least=1)] = 5,
    transform: Annotated[
        Literal["rank", "normal", "standardize"] | None,
        Option("Ranks, ranks made normal, or values as given.", default="rank", paper="standardize"),
    ] = None,
    bandwidth: common.Bandwidth = "silverman",
    bins: common.Bins = 5,
    estimator: Annotated[
        Literal["kernel", "exact", "grid"] | None,
        Option(
            "The exact kernel, or its grid form, whose cost is linear in the samples; kernel takes the grid "
            "above 3,000 samples.",
            default="kernel",
            paper="exact",
        ),
    ] = None,
    permutations: Annotated[
        int | None,
        Option(
            "Shuffled targets in all, for adjusted scores and p-values; 0 for neither. Chosen from the "
            "number and variety of targets if left out.",
            paper=0,
            at_least=0,
        ),
    ] = None,
    given_shuffles: Annotated[
        int,
        Option(
            "With given and permutations: searches with given shuffled, for the cofactors' expected counts "
            "and q-values; 0 for none.",
            at_least=0,
        ),
    ] = 8,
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
) -> "PairModels | Estimate":
    """Find the best pairs of regulators for each target, by exhaustive search.

    MI3 (Luo, Hankenson and Woolf 2008) scores a target T and regulators R1 and R2 by
    I(T; R1 | R2) + I(T; R2 | R1). By default genes are ranked, and models are ordered by ``adjusted``:
    the score less that pair's mean score on shuffled targets.

    ``data`` is an array or data frame of samples by genes, an AnnData, a Bioconductor object or a file.
    Returns ``PairModels``.
    """
    settings = resolve(search_pairs, locals())
    from .job import run

    return run(data, settings)
