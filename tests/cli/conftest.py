import pytest
from helpers import Job


@pytest.fixture
def job(tmp_path, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    return Job(tmp_path)
