"""The options that more than one function takes. ``settings.py`` has their values once checked."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Annotated, Any, Literal, TypedDict

from .options import Option

Names = Iterable[str] | str | None
Missing = Literal["error", "drop_genes", "drop_samples"] | None
Transform = Literal["extremes", "rank", "normal", "standardize"]

Targets = Annotated[Names, Option("Target genes; all genes if left out.", kind="genes")]
Unit = Annotated[
    Literal["bits", "nats"] | None,
    Option(
        "Unit of information: bits for kernel and binned measures and nats for Gaussian ones if left out."
    ),
]
Bandwidth = Annotated[
    Literal["silverman", "scott"] | float,
    Option(
        "The kernel's width, by rule or in standard deviations.",
        default="silverman",
        at_least=0.01,
        at_most=100,
    ),
]
Bins = Annotated[
    int, Option("Equal-width bins per gene, for binned measures.", default=5, at_least=2, at_most=32)
]
CELL_STATES = (
    "Groups of single cells within which dependence is tested: found from the data (auto), a number of "
    "clusters, or 0 for none."
)
DryRun = Annotated[bool, Option("Only estimate time and memory.", default=False, recorded=False)]
Group = Annotated[str | None, Option("Of results by group: the group to use.")]


class Preparation(TypedDict, total=False):
    """How a source becomes the matrix that is analysed."""

    genes: Annotated[
        Literal["rows", "columns"] | None,
        Option("Where a file's table has its genes. If left out, the format or the gene lists must show it."),
    ]
    sheet: Annotated[str | int | None, Option("The sheet of an xlsx file, by name or number.", at_least=1)]
    layer: Annotated[str | None, Option("The AnnData layer or Bioconductor assay to use.")]
    use_raw: Annotated[bool, Option("Use the AnnData's raw matrix.", default=False)]
    sample_table: Annotated[
        Any, Option("A table, or its file, with a row for each sample.", kind="object", recorded=False)
    ]
    samples: Annotated[
        Any,
        Option(
            "Samples to keep: names, a mask, a true/false column, or 'column=value,value'.",
            kind="object",
            recorded=False,
        ),
    ]
    keep_genes: Annotated[
        Any, Option("Genes to keep: names, a mask, or a true/false column.", kind="object", recorded=False)
    ]
    probe_map: Annotated[
        Any, Option("A table, or its file, from probe IDs to gene symbols.", kind="object", recorded=False)
    ]
    gene_symbols: Annotated[
        str | None, Option("The column of the gene table, or of probe_map, that names genes.")
    ]
    collapse: Annotated[
        Literal["max_mean", "max_variance", "mean", "sum", "none"] | None,
        Option(
            "What to do with several rows of one gene: keep the one with the largest mean or variance, "
            "average or add them, or (none) keep each under its probe ID."
        ),
    ]
    missing: Annotated[Missing, Option("What to do with missing or infinite values.", default="error")]
    log: Annotated[bool, Option("Replace values by log2(value + 1).", default=False)]
    min_detected: Annotated[
        float | None,
        Option("Keep genes that are non-zero in at least this share of samples.", at_least=0, at_most=1),
    ]
    most_variable: Annotated[
        int | None,
        Option("Keep this many genes with the largest variance, and all listed genes.", at_least=1),
    ]


class DesignOptions(Preparation, total=False):
    """What the samples differ in, other than regulation."""

    normalize: Annotated[
        Literal["auto"] | bool | None,
        Option(
            "Allow for sequencing depth: where the values are counts, or cells that were counts (auto), "
            "always, or never.",
            default="auto",
            paper=False,
        ),
    ]
    cell_states: Annotated[
        Literal["auto"] | int | None, Option(CELL_STATES, default="auto", paper=0, at_least=0)
    ]
    covariates: Annotated[
        Names,
        Option(
            "Columns of the sample table, such as batch or cell type, whose effects are not regulation.",
            kind="columns",
        ),
    ]
    donor: Annotated[
        str | None, Option("The column of the sample table whose samples of one value are not independent.")
    ]
    perturbed: Annotated[
        Names,
        Option(
            "Columns of the sample table that name the genes perturbed in each sample; empty for none.",
            kind="columns",
        ),
    ]
    merge_replicates: Annotated[
        bool | None, Option("Average copies and replicates of a sample.", default=True, paper=False)
    ]
    drop_broken: Annotated[
        bool | None,
        Option("Leave out samples that are empty or unlike all others.", default=True, paper=False),
    ]


class JobOptions(DesignOptions, total=False):
    """What every method takes."""

    regulators: Annotated[Names, Option("Candidate regulators; all genes if left out.", kind="genes")]
    rng: Annotated[int, Option("Seed of every shuffle and subsample.", default=0, at_least=0)]
    n_jobs: Annotated[
        int | None, Option("Threads; all available cores if left out or -1.", at_least=-1, recorded=False)
    ]
    client: Annotated[
        Any,
        Option(
            "A Dask distributed client, or a scheduler's address, to run on.", kind="object", recorded=False
        ),
    ]
    checkpoint: Annotated[
        str | PathLike[str] | None,
        Option("Folder that keeps finished blocks, so that a rerun goes on from them.", recorded=False),
    ]
    progress: Annotated[
        bool | Callable[[str, float], object],
        Option(
            "Show progress on long jobs. A function receives the stage's name and the share done.",
            default=True,
            kind="object",
            recorded=False,
        ),
    ]
    max_hours: Annotated[
        float | None,
        Option("Refuse a job estimated to take longer.", default=24.0, at_least=0, recorded=False),
    ]


class PublishedOptions(JobOptions, total=False):
    """What the two published methods, MI3 and CMI2NI, take besides."""

    preset: Annotated[
        Literal["paper"] | None,
        Option("Use the method exactly as published. Options given beside it still win."),
    ]
    unit: Unit
    strata: Annotated[Names, Option("Another name for covariates.", kind="columns")]
    subsamples: Annotated[
        int,
        Option(
            "Repeat the job on this many half-samples, and report support: how often a finding recurs.",
            default=0,
            at_least=0,
        ),
    ]


class Assembly(TypedDict, total=False):
    """How a result becomes a network. The results' ``network`` methods have the defaults."""

    alpha: Annotated[
        float | None, Option("Keep the edges whose q-value is at most this.", at_least=0, at_most=1)
    ]
    acyclic: Annotated[bool | None, Option("For pair models: whether their network leaves out cycles.")]


class Choice(Assembly, total=False):
    """Which network of a result is meant."""

    group: Group


class EdgeChoice(Assembly, total=False):
    """Which edges of a result are exported."""

    top_edges: Annotated[int | None, Option("Keep only this many of the strongest edges.", at_least=1)]
    per_source: Annotated[
        int | None, Option("Keep only this many of each regulator's strongest edges.", at_least=1)
    ]
