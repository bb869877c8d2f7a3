"""Names and labels that are spelled differently."""

import numpy as np
import pandas as pd
import pytest

from mi3net.data.spelling import respelled_names, respellings, tidy_labels


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ENSG00000141510", "ENSG00000141510.18"),
        ("ENSMUSG00000059552.3", "ENSMUSG00000059552.14"),
        ("NM_000546", "NM_000546.6"),
        ("TP53", "TP53 (7157)"),
        ("7157", "TP53|7157"),
        ("TP53", "ENSG00000141510.18_TP53"),
        ("ENSG00000141510", "TP53_ENSG00000141510"),
        ("MYC", "Myc"),
        ("HLA-A", "HLA.A"),
        ("01005", "X01005"),
    ],
)
def test_other_spellings_match_both_ways(one, other):
    assert respellings([one], [other, "MDM2"]) == {one: other}
    assert respellings([other], [one, "MDM2"]) == {other: one}


def test_doubtful_names_do_not_match():
    known = ["dl", "Dl", "AC004556.1", "?|100", "ENSG00000000001.1", "ENSG00000000001.2", "7", "Myc"]
    said = []
    names = ["DL", "Dl", "AC004556.3", "AC004556", "?|200", "ENSG00000000001", "007", ""]
    assert respelled_names([*names, "MYC"], known, "targets", said.append) == [*names, "Myc"]
    assert len(said) == 1
    assert "'MYC' to 'Myc'" in said[0]


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_labels_that_differ_in_case_or_spaces_are_one(dtype):
    said = []
    column = pd.Series(["North", "north", "north ", "north", "far  south", "far south", None], dtype=dtype)
    tidy = tidy_labels(column.rename("site"), said.append)
    assert pd.factorize(tidy)[0].tolist() == [0, 0, 0, 0, 1, 1, -1]
    assert tidy[0] == "north"
    assert len(said) == 1
    assert "'site'" in said[0]
    assert "'North'" in said[0]


def test_genotypes_and_numbers_stay_apart():
    said = []
    assert tidy_labels(pd.Series(["AA", "Aa", "aa"]), said.append).nunique() == 3
    assert "kept apart" in said[0]
    np.testing.assert_array_equal(tidy_labels(pd.Series([1, 2.5])), [1, 2.5])
