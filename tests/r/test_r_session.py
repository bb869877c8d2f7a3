"""Whole R sessions: Ctrl-C, a Dask cluster, other Pythons, the C locale and paths."""

import signal
import subprocess
import sys
import sysconfig
import time
import venv

import matplotlib
import pytest

INTERRUPTED = """
genes <- gates(nGenes = 1500, nSamples = 400)$data
started <- FALSE
announce <- function(stage, share) {
    if (!started) {
        file.create("started")
        Sys.sleep(as.numeric(Sys.getenv("PAUSE")))
    }
    started <<- TRUE
}
outcome <- tryCatch(
    suppressMessages(searchPairs(genes, preset = "paper", progress = announce, maxHours = 1000)),
    interrupt = function(condition) "interrupted"
)
before <- proc.time()
Sys.sleep(1)
isIdle <- (proc.time() - before)[["user.self"]] < 0.2
writeLines(paste(outcome, isIdle, nrow(nineGenes()$data)), "outcome")
"""
HOSTS = {
    "reticulate": ["Rscript", "-e", "library(mi3net); source('job.R')"],
    "rpy2": [
        sys.executable,
        "-c",
        "import mi3net.r; from rpy2.robjects import r; mi3net.r.attach(); r.source('job.R')",
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("pause", ["0", "2"], ids=["in Python", "in R"])
def test_ctrl_c_stops_the_job_and_leaves_the_session_usable(r, r_environment, tmp_path, host, pause):
    (tmp_path / "job.R").write_text(INTERRUPTED)

    def listen():  # a background shell hands down an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        HOSTS[host], cwd=tmp_path, env=r_environment | {"PAUSE": pause}, preexec_fn=listen
    ) as session:
        try:
            while not (tmp_path / "started").exists() and session.poll() is None:
                time.sleep(0.1)
            time.sleep(0.5)
            session.send_signal(signal.SIGINT)
            assert session.wait(120) == 0
        finally:
            session.kill()
    assert (tmp_path / "outcome").read_text().split() == ["interrupted", "TRUE", "9"]


@pytest.mark.slow
def test_client_is_a_schedulers_address(rscript):
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback) as cluster:
        code = """
            genes <- nineGenes(nSamples = 60)$data
            remote <- searchPairs(genes, preset = "paper", client = Sys.getenv("SCHEDULER"))
            cat(identical(remote, searchPairs(genes, preset = "paper")))
        """
        assert rscript(code, SCHEDULER=cluster.scheduler_address) == "TRUE"
        assert cluster.scheduler.n_tasks > 0


@pytest.mark.slow
def test_a_python_without_mi3net_gets_the_remedy(rscript, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    printed = rscript(
        "cat(tryCatch(nineGenes(), mi3netError = conditionMessage))",
        RETICULATE_PYTHON=str(tmp_path / "bare" / "bin" / "python"),
    )
    assert "setupPython" in printed
    assert "No module named 'numpy'" in printed


@pytest.mark.slow
def test_a_python_with_only_the_libraries_runs_the_code_that_r_carries(rscript, tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    (tmp_path / "mi3net").mkdir()  # a clone beside the session, which Python would take for a package
    code = """
        cat(nrow(nineGenes()$data), "")
        cat(startsWith(reticulate::import("mi3net")$`__file__`, system.file(package = "mi3net")))
    """
    python, libraries = tmp_path / "bare" / "bin" / "python", sysconfig.get_path("purelib")
    assert rscript(code, RETICULATE_PYTHON=str(python), PYTHONPATH=libraries) == "9 TRUE"


@pytest.mark.slow
def test_names_and_paths_outside_ascii_survive_the_c_locale(rscript, tmp_path):
    (tmp_path / "names.txt").write_text("IFNγ\n", encoding="utf-8")
    code = """
        name <- readLines("names.txt")
        genes <- nineGenes(nSamples = 60)$data
        rownames(genes)[1] <- name
        net <- rankEdges(genes, regulators = name)
        exportResult(net, paste0(name, ".tsv"))
        cat(l10n_info()[["UTF-8"]], all(net$source == name), nrow(genes[net$source, ]), "")
        rownames(genes)[1] <- "IFN\\u03b3"
        cat(all(rankEdges(genes, 1)$source == rownames(genes)[1]))
    """
    assert rscript(code, LC_ALL="C", LANG="C") == "FALSE TRUE 8 TRUE"
    assert "\nIFNγ\t" in (tmp_path / "IFNγ.tsv").read_text(encoding="utf-8")


@pytest.mark.slow
def test_paths_are_r_s_and_inputs_are_never_overwritten(rscript, tmp_path):
    """R's ~ need not be Python's: on Windows it is the Documents folder. Here, Python's is moved."""
    code = """
        genes <- nineGenes(nSamples = 60)$data
        reticulate::py_run_string("import os; os.path.expanduser = lambda path: path")
        saveRDS(genes, "~/genes.rds")
        write.csv(data.frame(batch = rep(1:2, 30), row.names = colnames(genes)), "~/samples.csv")
        net <- cmi2ni("~/genes.rds", sampleTable = "~/samples.csv", checkpoint = "~/kept")
        saveResult(net, "~/net.mi3net")
        plotNetwork("~/net.mi3net", file = "~/net.png")
        cat(identical(loadResult("~/net.mi3net"), net), sort(dir("~")), "")
        for (input in c("~/genes.rds", "~/samples.csv")) {
            cat(tryCatch(exportResult(net, input, "csv"), mi3netInputError = function(error) "refused"), "")
        }
    """
    (tmp_path / "home").mkdir()
    printed = rscript(code, HOME=str(tmp_path / "home"), MPLCONFIGDIR=matplotlib.get_cachedir())
    files = ["genes.rds", "kept", "net.mi3net", "net.png", "samples.csv"]
    assert printed.split() == ["TRUE", *files, "refused", "refused"]


def test_a_picture_is_drawn_on_a_device_that_was_opened_before_python(rscript, tmp_path):
    rscript('png("network.png"); plot(cmi2ni(nineGenes()$data)); dev.off()')
    assert (tmp_path / "network.png").stat().st_size > 10_000
