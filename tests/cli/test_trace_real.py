"""`gpugap trace` on real programs, held against their own clocks."""

import re
import shutil

import pytest
from helpers import DATA, by, finding_ids, show
from test_replay import PSEUDO
from tracing import Trace


@pytest.mark.skipif(
    not shutil.which("pw.x") or not (PSEUDO / "Si.pz-vbc.UPF").exists(), reason="no pw.x"
)
def test_pw_on_two_ranks(tmp_path):
    text = (DATA / "pw" / "h2o_pbe.in").read_text().replace("./pseudo/", str(PSEUDO))
    (tmp_path / "pw.in").write_text(text)
    trace = Trace(tmp_path, "pw.x", "-in", "pw.in", ranks=2)
    (tmp_path / "pw.out").write_text(trace.done.stdout)
    (log,) = show(tmp_path / "pw.out")
    clocks = by("name", log["routines"])
    transforms = sum(clocks[name]["calls"] for name in ("fft", "ffts", "fftw"))
    # Each is one exchange, between two or three batches of shorter transforms.
    assert trace.calls("MPI_Alltoall") == [transforms]
    assert trace.calls("fft") == [(3 if log["version"] < "6.8" else 2) * transforms]
    assert trace.rows["fft"]["wall_s"] < log["wall_s"] < trace.run["wall_s"]
    assert trace.unnamed_share() < 0.05
    assert "planning_in_loop" not in finding_ids(trace.run)


@pytest.mark.skipif(not shutil.which("lmp"), reason="no LAMMPS")
def test_lammps_on_two_ranks(tmp_path):
    def traced(steps):
        words = ["lmp", "-in", DATA / "salt.lmp", "-var", "steps", steps, "-log", "none"]
        return Trace(tmp_path, *words, ranks=2, name=str(steps))

    short, long = traced(10), traced(30)
    assert re.search(r"Loop time of \S+ on 2 procs for 30 steps", long.done.stdout)
    # In each step PPPM makes one forward and three inverse transforms, each along three axes.
    assert long.rows["fft"]["calls"] - short.rows["fft"]["calls"] == 20 * 4 * 3
    assert long.rows["MPI_Send"]["calls"] > short.rows["MPI_Send"]["calls"]
    assert long.unnamed_share() < 0.05
    assert any(name.startswith("LAMMPS_NS::PPPM::") for name in long.children("host"))
