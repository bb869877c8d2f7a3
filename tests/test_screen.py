"""The kernel's screen: sums in bytes, and the float32 sums of processors without the instruction.

Bytes are forced on whatever the processor, so one without the instruction runs their portable form.
"""

import os
import subprocess
import sys

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features
from pandas.testing import assert_frame_equal
from scipy.stats import zscore

from mi3net import search_pairs
from mi3net.estimators.kernel import byte_sums
from mi3net.estimators.kernel import exact as kernel
from mi3net.estimators.kernel.exact import Kernel
from reference import simulations
from reference.pair_search import brute_force, kernel_entropy

KINDS = ["real", "normal", "heavy-tailed", "tied", "two-valued"]
EXACT = {"estimator": "exact", "progress": False, "n_jobs": 1}


def genes_of(kind, n_genes, n_samples):
    rng = np.random.default_rng(KINDS.index(kind))
    latent = simulations.correlated(n_genes, n_samples, rng)
    if kind == "real":  # the blood cells that Scanpy ships
        counts = pytest.importorskip("scanpy").datasets.pbmc68k_reduced().raw.X
        values = counts[:n_samples].toarray().T.astype(float)
        return values[np.count_nonzero(values, axis=1) > 2][:n_genes]
    return {
        "normal": latent,
        "heavy-tailed": np.exp(2 * latent),
        "tied": rng.poisson(np.exp(latent - 0.5)) * 1.0,
        "two-valued": (latent > rng.uniform(-0.8, 0.8, (n_genes, 1))) * 1.0,
    }[kind]


def job_of(kind, n_regulators=24, n_targets=70, n_samples=61):
    values = genes_of(kind, n_regulators + n_targets, n_samples)
    return simulations.frame(values[:n_regulators], values[n_regulators:])


@pytest.fixture
def in_bytes(monkeypatch):
    """Chooses the path, and gives a list that gains an entry whenever bytes are really used."""
    calls = []
    monkeypatch.setattr(kernel, "byte_log_sums", lambda *a: calls.append(1) or byte_sums.byte_log_sums(*a))

    def choose(chosen):
        monkeypatch.setattr(kernel, "HAS_INSTRUCTION", chosen)
        calls.clear()
        return calls

    return choose


@pytest.mark.parametrize("bandwidth", ["silverman", 1.0])
@pytest.mark.parametrize("n_samples", [30, 201])
@pytest.mark.parametrize("kind", KINDS)
def test_errors_are_far_inside_the_margin_on_any_data(kind, n_samples, bandwidth, in_bytes):
    """Without dithering, the tied and two-valued genes err by several times the margin."""
    calls = in_bytes(True)
    genes = Kernel(zscore(genes_of(kind, 90, n_samples), axis=1, ddof=1), bandwidth)
    screen, thirds = genes.screen(), genes.take(np.arange(23, 90))
    for tuples in (np.column_stack([np.arange(22), np.arange(1, 23)]), np.arange(23)[:, None]):
        errors = screen.crossed(tuples, thirds) - genes.crossed(tuples, thirds)
        assert np.sqrt(np.mean(errors**2)) < screen.margin / 16
        assert np.abs(errors).max() < screen.margin / 3.5
    assert len(calls) == 2


@pytest.mark.parametrize("n_samples", [1, 2, 17, 1100])
def test_the_largest_and_smallest_sums_neither_overflow_nor_vanish(n_samples, in_bytes):
    in_bytes(True)
    genes = Kernel(np.array([np.zeros(n_samples), np.arange(n_samples) * 50.0]), 1.0)
    found = genes.screen().crossed(np.array([[0, 0], [0, 1]]), genes)
    one_point = 1.5 * np.log(2 * np.pi)
    apart = one_point + np.log(n_samples)
    np.testing.assert_allclose(found, [[one_point, apart], [apart, apart]], atol=2e-5)


def test_rounding_does_not_build_up_over_many_tied_samples(in_bytes):
    in_bytes(True)
    genes = Kernel(zscore(genes_of("two-valued", 6, 5000), axis=1), "silverman")
    found = genes.screen().crossed(np.array([[0, 1]]), genes.take(np.arange(2, 6)))
    exact = genes.entropies(np.array([[0, 1, third] for third in range(2, 6)]))
    assert np.abs(found - exact).max() < genes.screen().margin / 16


def test_sums_that_could_overflow_are_not_screened():
    genes = Kernel(np.zeros((1, byte_sums.MOST_SAMPLES + 1)), 1.0)
    assert genes.screen() is genes


@pytest.mark.parametrize("dimensions", range(1, 6))
def test_float64_entropies_follow_the_definition(dimensions, monkeypatch):
    monkeypatch.setattr(kernel, "_FLOPS_PER_STEP", 3e4)  # steps of a few samples, odd numbers too
    values = genes_of("heavy-tailed", 8, 53)
    tuples = np.array([np.random.default_rng(seed).permutation(8)[:dimensions] for seed in range(4)])
    found = Kernel(zscore(values, axis=1, ddof=1), "silverman").entropies(tuples)
    np.testing.assert_allclose(
        found / np.log(2), [kernel_entropy(values[row].T) for row in tuples], atol=1e-11
    )


@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
@pytest.mark.parametrize(
    "options",
    [{"preset": "paper"}, {"permutations": 40}, {"preset": "paper", "score": "mi2"}, {"given": "R0003"}],
    ids=["paper", "null", "mi2", "given"],
)
@pytest.mark.parametrize("kind", KINDS)
def test_both_paths_give_the_result_of_no_screen(kind, options, in_bytes, monkeypatch):
    data, names = job_of(kind)
    tables = []
    for chosen in (True, False):
        calls = in_bytes(chosen)
        tables.append(search_pairs(data, **names, **options, **EXACT).table)
        assert bool(calls) == chosen
    monkeypatch.setattr(Kernel, "screen", lambda self: self)
    expected = search_pairs(data, **names, **options, **EXACT).table
    for table in tables:
        assert_frame_equal(table, expected, atol=1e-12, rtol=1e-9)


@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
@pytest.mark.parametrize("fault", ["noise", "a margin that takes in every pair"])
def test_a_screen_that_fails_is_replaced_by_float32(fault, in_bytes, monkeypatch):
    in_bytes(True)
    data, names = job_of("normal", n_regulators=14, n_targets=12, n_samples=30)
    rng, rescored, entropies = np.random.default_rng(0), [], Kernel.entropies

    def noisy(*arguments):
        totals = byte_sums.byte_log_sums(*arguments)
        return totals + rng.normal(0, 30 * 0.05, totals.shape).astype(np.float32)

    if fault == "noise":
        monkeypatch.setattr(kernel, "byte_log_sums", noisy)
    else:
        monkeypatch.setattr(kernel, "_SCREEN_MARGIN", 1e4)
    monkeypatch.setattr(
        Kernel, "entropies", lambda self, rows: rescored.append(rows) or entropies(self, rows)
    )
    expected = brute_force(data, **names)
    found = search_pairs(data, preset="paper", **names, **EXACT).table
    assert_frame_equal(found[expected.columns], expected, atol=1e-9, rtol=0, check_dtype=False)
    assert sum(len(rows) for rows in rescored if rows.shape[1] == 3) < 3 * len(expected)


@pytest.mark.filterwarnings("ignore::mi3net.Mi3netWarning")
@pytest.mark.parametrize("first_in_bytes", [True, False])
def test_a_checkpoint_resumes_on_the_other_path(first_in_bytes, in_bytes, tmp_path, monkeypatch):
    # With this margin some targets are searched again after bytes, and none after float32.
    monkeypatch.setattr(kernel, "_SCREEN_MARGIN", 4)
    monkeypatch.setattr(Kernel, "tile_side", 100)
    data, names = job_of("normal", n_targets=40)
    options = {"permutations": 20, "subsamples": 2, **names, **EXACT}
    in_bytes(first_in_bytes)
    expected = search_pairs(data, checkpoint=tmp_path, **options).table
    blocks = sorted(tmp_path.rglob("*.npz"))
    for block in blocks[::2]:
        block.unlink()
    in_bytes(not first_in_bytes)
    assert_frame_equal(search_pairs(data, checkpoint=tmp_path, **options).table, expected, atol=1e-12)


_OTHER_PROCESSOR = """
import sys
import numpy as np
from mi3net.estimators import byte_products
from mi3net.estimators.kernel import exact as kernel
print(byte_products.HAS_INSTRUCTION, byte_products.COLUMNS)
kernel.HAS_INSTRUCTION = True
genes = kernel.Kernel(np.load(sys.argv[1]), "silverman").screen()
np.save(sys.argv[1], genes.crossed(np.arange(14).reshape(7, 2), genes))
"""


@pytest.mark.parametrize("narrow_instruction", [False, True])
def test_other_processors_get_the_same_sums(narrow_instruction, tmp_path):
    """Compiles for a plain processor, and for one with AVX-VNNI alone. Without that, both are plain."""
    narrow = narrow_instruction and get_host_cpu_features().get("avxvnni", False)
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "+avx2,+fma,+avxvnni" if narrow else ""}
    values = zscore(genes_of("normal", 19, 45), axis=1)
    np.save(tmp_path / "genes.npy", values)
    command = [sys.executable, "-c", _OTHER_PROCESSOR, tmp_path / "genes.npy"]
    done = subprocess.run(command, env=os.environ | target, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [str(narrow), "16"]
    genes = Kernel(values, "silverman")
    errors = np.load(tmp_path / "genes.npy") - genes.crossed(np.arange(14).reshape(7, 2), genes)
    assert 1e-4 < np.abs(errors).max() < genes.screen().margin / 3.5
