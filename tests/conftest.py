import os
from pathlib import Path

import pytest

from mi3net.execution.threads import Threads

pytest_plugins = ["r_fixtures"]

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data in ../shared are absent")
    return SHARED


def _forbid_skip(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _forbid_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _forbid_skip((yield))


@pytest.fixture
def computed(monkeypatch):
    """The blocks that go to a worker."""
    submitted, submit = [], Threads.submit
    monkeypatch.setattr(Threads, "submit", lambda *args: submitted.append(args[-1]) or submit(*args))
    return submitted
