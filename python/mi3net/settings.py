"""The options of one call, once checked and filled in, as typed values.

``common_options.py`` declares what a caller may pass, with each option's default and help. A default here
only stands for an option that a function does not offer.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, Self

from .options import members


@dataclass(frozen=True, kw_only=True)
class DataSettings:
    """Which values of a source are analysed."""

    genes: Literal["rows", "columns"] | None
    sheet: str | int | None
    layer: str | None
    use_raw: bool
    sample_table: Any
    samples: Any
    keep_genes: Any
    probe_map: Any
    gene_symbols: str | None
    collapse: str | None
    missing: str | None
    log: bool
    min_detected: float | None
    most_variable: int | None
    regulators: list[str] | None = None
    targets: list[str] | None = None
    given: str | None = None
    # The design step. A function that does not offer these options takes the values as they are.
    normalize: Literal["auto"] | bool = False
    cell_states: Literal["auto"] | int = 0
    merge_replicates: bool = False
    drop_broken: bool = False
    covariates: list[str] | None = None
    strata: list[str] | None = None
    donor: str | None = None
    perturbed: list[str] | None = None
    condition: str | None = None
    # False for a method whose first aim is an order of edges, which few conditions still give, not a test.
    is_a_test: ClassVar[bool] = True

    @classmethod
    def of(cls, options: Mapping[str, Any], **more: Any) -> Self:
        """These settings, from among the options that ``checked`` hands to a function's body."""
        given = {**options, **more}
        return cls(**{field.name: given[field.name] for field in fields(cls) if field.name in given})

    def gene_lists(self) -> dict[str, list[str]]:
        """Those of ``regulators``, ``targets`` and ``given`` that are set."""
        given = None if self.given is None else [self.given]
        lists = {"regulators": self.regulators, "targets": self.targets, "given": given}
        return {option: names for option, names in lists.items() if names is not None}


@dataclass(frozen=True, kw_only=True)
class JobSettings(DataSettings):
    """What the driver needs of every method. Each method adds its own options in a subclass."""

    # The TypedDict that declares the method's options.
    declared: ClassVar[type]

    rng: int
    n_jobs: int | None
    client: Any
    checkpoint: str | None
    progress: bool | Callable[[str, float], object]
    max_hours: float
    dry_run: bool
    preset: str | None = None
    unit: str | None = None
    subsamples: int = 0

    @property
    def fewest_samples(self) -> int:
        raise NotImplementedError

    @property
    def takes_values_as_given(self) -> bool:
        """True if the method does not rank the values, so that their scale matters."""
        return False

    def params(self) -> dict[str, Any]:
        """The options that decide the result, as plain values."""
        declared = members(self.declared)
        return {name: getattr(self, name) for name in declared if declared[name].option.recorded}
