"""A checkpoint serves the blocks that still hold, and never any other."""

import json
import resource
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import mi3net
from data.stored import make
from mi3net import InputError, Mi3netWarning
from mi3net.execution.fingerprint import fingerprint
from mi3net.methods.cmi2ni import cost
from mi3net.methods.ranking import job as ranking_job
from reference.jobs import DATA, LONGER_JOBS, assert_same, methods, run


def blocks(folder):
    return sorted(Path(folder).glob("*/[!.]*.npz"))


def released(method, tmp_path):
    return shutil.copytree(make.HERE / "v1_checkpoints" / method, tmp_path / "copy")


def assert_alike(found, expected):
    """Stored blocks may be from a processor that rounds differently."""
    assert_frame_equal(found.to_frame(), expected.to_frame(), atol=1e-4, rtol=1e-3)


@methods
def test_a_rerun_computes_only_damaged_blocks(method, tmp_path, computed):
    expected = run(method)
    assert_same(run(method, checkpoint=tmp_path), expected)
    computed.clear()
    assert_same(run(method, checkpoint=tmp_path), expected)
    never_kept = len(computed)  # cmi2ni's correlations
    victim = max(blocks(tmp_path), key=lambda path: path.stat().st_size)
    content = bytearray(victim.read_bytes())
    content[len(content) // 3] ^= 0xFF
    victim.write_bytes(content)
    computed.clear()
    with pytest.warns(Mi3netWarning, match="damaged"):
        assert_same(run(method, DATA.iloc[:, ::-1], checkpoint=tmp_path, n_jobs=1), expected)
    assert len(computed) == never_kept + 1
    assert bool(never_kept) == (method == "cmi2ni")


@methods
def test_another_jobs_checkpoint_is_refused(method, tmp_path):
    run(method, checkpoint=tmp_path)
    changed = DATA.copy()
    changed.iloc[3, 3] += 1
    for data, options, cause in ((changed, {}, "data"), (DATA, {"rng": 1}, "rng")):
        with pytest.raises(InputError, match=f"another job: it differs in {cause}"):
            run(method, data, checkpoint=tmp_path, **options)


def test_a_folder_with_other_files_is_no_checkpoint(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run("search_pairs", checkpoint=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


@pytest.mark.parametrize("method", ["search_pairs", "cmi2ni", "rank_edges"])
def test_a_released_checkpoint_finishes_with_the_right_result_and_a_notice(method, tmp_path, caplog):
    folder = released(method, tmp_path)
    before = {block: block.read_bytes() for block in blocks(folder)}
    assert_alike(run(method, make.DATA, checkpoint=folder), run(method, make.DATA))
    assert "computed again" in caplog.text
    assert before == {block: block.read_bytes() for block in before}


@pytest.mark.parametrize(
    ("method", "options", "reused"),
    [
        ("cmi2ni", {}, {"conditioning"}),
        ("search_pairs", {"estimator": "exact", "subsamples": 2}, {"shuffled-targets"}),
    ],
)
def test_released_blocks_that_still_hold_are_reused(method, options, reused, tmp_path):
    folder = released(method, tmp_path)
    assert_alike(
        *(run(method, make.DATA, checkpoint=place, **options) for place in (folder, tmp_path / "new"))
    )
    for stage in reused:
        assert len(list(folder.glob(f"{stage}.*"))) < len(list((tmp_path / "new").glob(f"{stage}.*")))


def test_a_released_block_that_today_would_differ_is_not_served(tmp_path):
    folder = released("cmi2ni", tmp_path)
    (path,) = folder.glob("judge_block-1/*.npz")
    with np.load(path) as block:
        arrays = dict(block)
    np.savez(path, **arrays | {"arr_0": arrays["arr_0"] / 2})
    assert_alike(run("cmi2ni", make.DATA, checkpoint=folder), run("cmi2ni", make.DATA))


@pytest.mark.filterwarnings("ignore:.*known edges")
@pytest.mark.parametrize("name", make.JOBS)
def test_a_format_2_checkpoint_holds_what_today_computes(name, tmp_path):
    """If this fails after you changed a method, raise the version of the stage that it names."""
    method, options = make.JOBS[name]
    job = partial(getattr(mi3net, method), make.DATA, sample_table=make.SAMPLES, **options)
    stored = shutil.copytree(make.HERE / "v2" / f"{name}_checkpoint", tmp_path / "stored")
    expected = job(checkpoint=tmp_path / "today")
    for block in blocks(tmp_path / "today"):
        # Which contenders a search keeps, besides the best, depends on the processor.
        if (old := stored / block.parent.name / block.name).exists() and "search" not in block.parent.name:
            with np.load(old) as then, np.load(block) as now:
                for array in (array for array in now if now[array].dtype.kind != "U"):
                    np.testing.assert_allclose(now[array], then[array], 0.01, 0.01, err_msg=block.parent.name)
    assert_alike(job(checkpoint=stored), expected)


def test_a_new_version_of_a_stage_is_computed_again_and_the_others_stay(tmp_path, monkeypatch, caplog):
    expected = run("rank_edges", checkpoint=tmp_path)
    before = blocks(tmp_path)
    stage = ranking_job._TESTING
    monkeypatch.setattr(ranking_job, "_TESTING", replace(stage, version=stage.version + 1))
    assert_same(run("rank_edges", checkpoint=tmp_path), expected)
    assert {block.parent.name.rpartition(".")[0] for block in set(blocks(tmp_path)) - set(before)} == {
        f"{stage.key}.v{stage.version + 1}"
    }
    assert caplog.text.count("computed again") == 1


def test_an_option_that_the_manifest_lacks_mixes_nothing(tmp_path):
    run("cmi2ni", checkpoint=tmp_path)
    path = tmp_path / "mi3net-checkpoint.json"
    manifest = json.loads(path.read_text())
    del manifest["measure"]
    path.write_text(json.dumps(manifest))
    assert_same(run("cmi2ni", measure="cmi", checkpoint=tmp_path), run("cmi2ni", measure="cmi"))


def test_a_timing_constant_costs_no_block(tmp_path, monkeypatch):
    run("cmi2ni", checkpoint=tmp_path)
    before = blocks(tmp_path)
    monkeypatch.setattr(cost, "_PER_EDGE", 10**7)
    run("cmi2ni", checkpoint=tmp_path)
    assert blocks(tmp_path) == before


def test_a_fingerprint_overlooks_rounding_and_nothing_else():
    values = np.random.default_rng(0).normal(size=(300, 400))
    assert fingerprint(values) == fingerprint(np.asfortranarray(values * (1 + 1e-12)))
    one_changed, with_gap = values.copy(), values.copy()
    one_changed[-1, -1] += 1
    with_gap[0, 0] = np.nan
    others = [one_changed, with_gap, values[::-1], values.T, values * 1.01, -values, (values,), values > 0]
    assert len({fingerprint(array) for array in [values, *others]}) == 1 + len(others)


@pytest.mark.parametrize("estimator", ["series", "exact"])
def test_a_refused_job_leaves_its_folder_to_a_smaller_one(estimator, tmp_path):
    with pytest.raises(InputError, match="past the limit"):
        run("search_pairs", estimator=estimator, checkpoint=tmp_path, max_hours=0)
    smaller = partial(run, "search_pairs", estimator=estimator, regulators=DATA.columns[:5])
    assert_same(smaller(checkpoint=tmp_path), smaller())
    with pytest.raises(InputError, match="another job"):
        run("search_pairs", estimator=estimator, checkpoint=tmp_path)


def test_a_full_disk_loses_no_finished_block(tmp_path, computed):
    expected = run("search_pairs")
    total, limits = len(computed), resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill_the_disk(*_):
        if len(blocks(tmp_path)) == 2:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))

    try:
        with pytest.raises(InputError, match=r"File too large.* intact"):
            run("search_pairs", checkpoint=tmp_path, progress=fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(list(tmp_path.glob("*/*"))) == 2
    computed.clear()
    assert_same(run("search_pairs", checkpoint=tmp_path), expected)
    assert len(computed) == total - 2


@pytest.mark.slow
@pytest.mark.parametrize("method", LONGER_JOBS)
def test_a_killed_run_resumes_to_the_same_result(method, tmp_path):
    shape, options, stage = LONGER_JOBS[method]
    program = f"""
import os, sys, mi3net
def kill(stage, share):
    if stage == {stage!r} and 0 < share < 1:
        os.kill(os.getpid(), {int(signal.SIGKILL)})
mi3net.{method}(mi3net.datasets.gates(**{shape}).data, checkpoint=sys.argv[1], progress=kill, **{options})
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path]).returncode == -signal.SIGKILL
    before = {block: block.stat().st_mtime_ns for block in blocks(tmp_path)}
    job = partial(getattr(mi3net, method), mi3net.datasets.gates(**shape).data, **options)
    assert_same(job(checkpoint=tmp_path), job())
    assert 0 < len(before) < len(blocks(tmp_path))
    assert before == {block: block.stat().st_mtime_ns for block in before}
