"""The design step, which every method's data pass through: depth, broken samples, replicates and groups.

``prepare`` calls its three stages in order. Each finding comes from the survey of all genes, so it is the
same whichever genes a job uses, and each change to the data is said in one line.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...messages import InputError, examples
from ..design import Design, perturbed_among
from ..expression import complete_column, densified, spaced
from ..steps import Steps
from . import perturbations, replicates, states
from .covariates import Covariates, crossed, label_codes, notable_columns
from .depth import Depth
from .survey import FEWEST_GENES, MANY_GENES, Survey

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

# Near-copies are rare among single cells, so they are sought only among this many.
_MOST_CELLS_COMPARED = 1000
# The sample table's other columns are judged on this many samples.
_SAMPLES_FOR_HINTS = 2000


class DesignStep:
    """What is known of the samples so far. Every array follows them as they are dropped and merged."""

    def __init__(self, steps: Steps, min_samples: int) -> None:
        self._steps, self._min_samples = steps, min_samples
        settings, source, notes = steps.settings, steps.source, steps.notes
        table = source.sample_table
        self._settings, self._notes = settings, notes
        self._covariates = Covariates.read(
            table, [*(settings.covariates or ()), *(settings.strata or ())], notes
        )
        self._donors, self._conditions = (
            None if name is None else label_codes(complete_column(table, name), notes)
            for name in (settings.donor, settings.condition)
        )
        self._perturbed = None
        if settings.perturbed:
            genes = source.symbols.append(source.names)
            self._perturbed = perturbations.read_perturbations(table, settings.perturbed, genes, notes)

        self._is_cells, self._is_linear, self._depth = False, False, Depth()
        self._panel: np.ndarray | csr_matrix = np.empty((len(table), 0))
        looks = (
            settings.normalize or settings.cell_states or settings.merge_replicates or settings.drop_broken
        )
        if looks and len((survey := Survey.of(source)).ordered):
            self._is_cells, self._depth = survey.is_cells, Depth.of(survey, settings.normalize)
            self._is_linear = survey.is_linear
            self._panel = survey.panel(self._depth.size_factors)
        self._has_depth = bool(self._depth.notice)

    def drop_broken_and_normalize(self) -> None:
        """The first stage, ahead of the log and the gene filters."""
        steps = self._steps
        if self._settings.drop_broken and (broken := self._broken()).any():
            names = steps.dropped["broken_samples"] = list(steps.selection.sample_table.index[broken])
            self._notes.tell(
                f"Left out {len(names):,} of {len(broken):,} samples as empty or unlike all others: "
                f"{examples(names)}. Turn off drop_broken to keep them."
            )
            steps.selection = steps.selection.samples(~broken)
            self._keep(np.flatnonzero(~broken))
        if not self._settings.normalize:
            self._depth = Depth()
        if self._depth.notice:
            self._notes.tell(self._depth.notice)
        steps.size_factors = self._depth.size_factors
        # Conditions are compared by their slopes, on the values themselves, which must therefore be logs.
        needs_logs = self._conditions is not None and self._is_linear and not steps.is_logged
        if needs_logs and self._settings.normalize:
            self._notes.tell("The values look linear: took logs. Turn off normalize to use them as they are.")
            steps.size_factors = np.ones(len(steps.selection.rows))

    def merge_replicates(self) -> None:
        """The second stage, on the values as the method will see them."""
        if not self._settings.merge_replicates:
            return
        selection = self._steps.selection
        first = self._replicates()
        leaders, sets, sizes = np.unique(first, return_inverse=True, return_counts=True)
        if len(leaders) == len(first):
            return
        names = selection.sample_table.index
        example = examples(names[sets == sizes.argmax()], 3)
        if len(leaders) < max(self._min_samples, replicates.FEWEST_SETS):
            text = f"The {len(first):,} samples are replicates of only {len(leaders)}, such as {example}"
            panel = self._dense_panel()
            can_compare = len(first) - len(leaders) >= self._min_samples and (panel != panel[first]).any()
            if can_compare and self._settings.is_a_test:
                self._covariates.labels["the replicates"] = sets
                self._notes.tell(
                    f"{text}, so they are compared within each set. Turn off merge_replicates to include the "
                    "differences between sets."
                )
                return
            if len(leaders) < self._min_samples:
                self._notes.warn(
                    f"{text}: too few to average. Each counts in full, which overstates the evidence."
                )
                return
        self._notes.tell(
            f"Averaged replicates, such as {example}, so that {len(first):,} samples count as "
            f"{len(leaders):,}. Turn off merge_replicates to keep them apart."
        )
        self._steps.dropped["replicates"] = list(names.delete(leaders))
        self._steps.selection = selection.samples(leaders).holding(
            replicates.averaged(selection.matrix, first)
        )
        log_depths = self._depth.log_depths
        panel = replicates.averaged(self._panel, first).astype(np.float32)
        self._keep(leaders)
        self._panel = panel
        if log_depths is not None:
            self._depth = replace(self._depth, log_depths=np.bincount(sets, log_depths) / sizes)

    def design(self) -> Design:
        """The last stage, once the genes are settled."""
        n_samples = self._panel.shape[0]
        labels = self._named_labels()
        found, matched = self._states()
        if found.any():
            labels["the cell states"] = found
        conditions = np.zeros(n_samples, dtype=np.int64) if self._conditions is None else self._conditions
        units, balance = np.arange(n_samples), None
        if self._donors is not None:
            units, balance = self._donors, crossed(self._covariates.labels.values(), n_samples)
            # Where most donors have a single sample in a condition, their means would leave next to nothing.
            n_sets = crossed([units, conditions], n_samples).max() + 1
            if units.any() and n_sets <= replicates.MOSTLY_SINGLE * n_samples:
                labels[repr(self._settings.donor)] = units
                self._notes.tell(f"Samples are compared within each of the {units.max() + 1:,} donors.")
        design = replace(self._covariates, labels=labels).design(
            conditions, self._depth.log_depths, self._notes
        )
        design = replace(
            design,
            units=units,
            balance=design.balance if balance is None else balance,
            states=crossed(
                [matched, *filter(self._spans_conditions, self._covariates.labels.values())], n_samples
            ),
            perturbed=self._perturbed_genes(),
            knockouts=self._are_knockouts(),
        )
        self._point_out_columns(design)
        return design

    def _keep(self, samples: np.ndarray) -> None:
        self._panel, self._depth = self._panel[samples], self._depth.subsample(samples)
        self._covariates = self._covariates.subsample(samples)
        self._donors, self._conditions = (
            None if codes is None else pd.factorize(codes[samples])[0]
            for codes in (self._donors, self._conditions)
        )
        if self._perturbed is not None:
            self._perturbed = perturbed_among(self._perturbed, samples)

    def _dense_panel(self, samples: np.ndarray | slice = slice(None)) -> np.ndarray:
        return densified(self._panel[samples])

    def _named_labels(self) -> dict[str, np.ndarray]:
        condition = {} if self._conditions is None else {repr(self._settings.condition): self._conditions}
        return condition | self._covariates.labels

    def _spans_conditions(self, codes: np.ndarray) -> bool:
        return self._conditions is None or crossed([codes, self._conditions], len(codes)).max() > codes.max()

    def _broken(self) -> np.ndarray:
        n_samples, n_genes = self._panel.shape
        empty = np.zeros(n_samples, dtype=bool) if self._depth.empty is None else self._depth.empty
        if self._is_cells or n_genes < FEWEST_GENES:
            return empty
        panel = self._dense_panel()
        broken = empty | (np.ptp(panel, axis=1) == 0)
        others = np.flatnonzero(~broken)
        if len(others) >= replicates.FEWEST_TO_JUDGE:
            unlike = others[replicates.unlike_all_others(replicates.robust_scores(panel[others]))]
            # A sample that is labelled as perturbed has a reason to differ.
            broken[np.setdiff1d(unlike, [] if self._perturbed is None else self._perturbed["sample"])] = True
        return broken

    def _replicates(self) -> np.ndarray:
        """For each sample, the first of those that it is averaged with. These always have the same labels."""
        n_samples, n_genes = self._panel.shape
        labels = list(self._named_labels().values())
        if self._perturbed is not None:
            genes = self._perturbed.sort_values("label").groupby("sample")
            labels += [
                pd.factorize(genes[part].agg(tuple).reindex(range(n_samples)), use_na_sentinel=False)[0]
                for part in ("label", "column")
            ]
        donors = [] if self._donors is None else [self._donors]
        labels += donors
        if donors:
            sets = crossed(labels, n_samples)
            can_merge = not self._is_cells and self._min_samples <= sets.max() + 1 < n_samples
            if can_merge and replicates.are_replicates(self._dense_panel(), sets):
                return replicates.first_alike(sets)
        first = replicates.exact_copies(self._panel) if n_genes else np.arange(n_samples)
        distinct = np.unique(first)
        most = _MOST_CELLS_COMPARED if self._is_cells else replicates.MOST_COMPARED
        if replicates.FEWEST_COMPARED <= len(distinct) <= most and n_genes >= FEWEST_GENES:
            scores = replicates.robust_scores(self._dense_panel(distinct))
            if scores.shape[1] >= FEWEST_GENES:
                near = distinct[replicates.near_copies(scores)][np.searchsorted(distinct, first)]
                # A whole batch, or all samples of a donor, are alike for a reason that the design removes.
                batches = crossed([*self._covariates.labels.values(), *donors], n_samples)
                sets = crossed([near, batches], n_samples)
                first = np.where(np.bincount(sets)[sets] == np.bincount(batches)[batches], first, near)
        return replicates.first_alike(crossed([first, *labels], n_samples))

    def _states(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's state as found, and as matched between conditions."""
        n_cells, wanted = self._panel.shape[0], self._settings.cell_states
        count = None if wanted == "auto" else wanted
        if count is not None and count > n_cells / 2:
            raise InputError(f"cell_states is {count}, which is too many for {n_cells:,} samples.")
        found = np.zeros(n_cells, dtype=np.int64)
        # A few genes with no sign of depth are a chosen panel, in which one switch could pass for a state.
        are_whole_cells = self._is_cells and (self._has_depth or self._panel.shape[1] >= MANY_GENES)
        is_sought = are_whole_cells and n_cells >= states.FEWEST_CELLS if count is None else count > 1
        if not is_sought or not self._panel.shape[1]:
            return found, found
        cells = states.embedded(self._panel)
        found = states.find_states(cells, count)
        if found.any():
            self._notes.tell(
                f"The cells fall into {found.max() + 1} states, and are compared within each. Set "
                "cell_states to 0 to include differences between states."
            )
        if self._conditions is None or not self._conditions.any():
            return found, found
        return found, states.matched_states(cells, found, self._conditions)

    def _perturbed_genes(self) -> pd.DataFrame | None:
        """A label means every probe of its gene."""
        if self._perturbed is None:
            return None
        selection = self._steps.selection
        positions = np.tile(np.arange(len(selection.names)), 2)
        genes = pd.DataFrame({"label": selection.symbols.append(selection.names), "gene": positions})
        found = self._perturbed.merge(genes.drop_duplicates(), how="left", on="label")
        return found.fillna({"gene": -1}).astype({"sample": np.int64, "gene": np.int64})

    def _are_knockouts(self) -> bool:
        if self._perturbed is not None and len(self._perturbed):
            return perturbations.labels_show_knockouts(self._perturbed, self._panel.shape[0])
        return not self._is_cells and perturbations.values_show_knockouts(self._dense_panel())

    def _point_out_columns(self, design: Design) -> None:
        settings, table = self._settings, self._steps.selection.sample_table
        named = [*(settings.covariates or ()), *(settings.strata or ()), *(settings.perturbed or ())]
        named = [str(name).casefold() for name in (*named, settings.donor, settings.condition)]
        others = table.loc[:, [str(name).casefold() not in named for name in table.columns]]
        if not others.shape[1] or self._panel.shape[1] < FEWEST_GENES:
            return
        some = spaced(len(table), _SAMPLES_FOR_HINTS)
        shares = notable_columns(others.iloc[some], self._dense_panel(some), design.subsample(some))
        if shares:
            listed = ", ".join(f"{name!r} ({share:.0%})" for name, share in list(shares.items())[:3])
            self._notes.tell(
                f"Much of the variance goes with the sample table's {listed}. Name a column in covariates "
                "unless its effects are the ones that you study."
            )
