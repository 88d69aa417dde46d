import os
from pathlib import Path

import pytest
from helpers import Job
from slurm import FFT, running_cluster


def pytest_runtest_logreport(report):
    """scripts/test --strict holds the reasons against tests/expected_skips."""
    if report.skipped and (log := os.environ.get("GPUGAP_SKIP_LOG")):
        with Path(log).open("a") as reasons:
            print(report.longrepr[2].removeprefix("Skipped: "), file=reasons)


pytest_collectreport = pytest_runtest_logreport


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    return Job(tmp_path)


@pytest.fixture(scope="module")
def cluster():
    with running_cluster() as started:
        yield started


@pytest.fixture
def slurm(cluster, tmp_path):
    cluster.folder = tmp_path
    (tmp_path / "case.toml").write_text(FFT)
    yield cluster
    cluster.call("scancel", "--me", "--quiet")
    cluster.drain()
