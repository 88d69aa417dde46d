"""A file that lacks runs says so in every view, and never gains another job's."""

import csv
import io
import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from helpers import CPU_TABLE, DATA, FAKE_GPU_DRIVER, ON_LOOPBACK, gpugap, needs_tracer, show, start

SWEEP = f"""workload = 'fft'
[parameters]
grid = [4, 4]
max_seconds = 0.005
remedies = false
threads = 1
[sweep]
batch = {list(range(1, 31))}
"""
RUN = [ON_LOOPBACK, FAKE_GPU_DRIVER, "run", "case.toml"]
JOURNAL = Path("case.h5.journal")


@pytest.fixture(scope="module")
def killed_job(tmp_path_factory):
    """A folder with a sweep of 60 runs that was killed with at least three in its journal."""
    folder = tmp_path_factory.mktemp("killed")
    (folder / "case.toml").write_text(SWEEP)
    with subprocess.Popen(RUN, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            if "setting up" not in line or int(line[1 : line.index("/")]) < 6:
                continue
            process.send_signal(signal.SIGSTOP)
            journal = folder / JOURNAL
            if journal.exists() and journal.read_bytes().count(b"gpugap crc32") >= 3:
                break
            process.send_signal(signal.SIGCONT)
        process.kill()
    assert (folder / JOURNAL).exists()
    return folder


@pytest.fixture
def killed(killed_job, tmp_path, monkeypatch):
    shutil.copytree(killed_job, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return ids_in("case.h5")


def ids_in(file):
    return [run["id"] for run in show(file)]


def said(*words):
    return " ".join(gpugap(*words).stdout.split())


def test_every_view_says_how_many_runs_there_are(killed):
    count = f"only {len(killed)} of 60 runs"
    for command in "show", "compare":
        for form in "text", "markdown":
            assert count in said(command, "case.h5", "--format", form)[:150]
        (gap,) = json.loads(said(command, "case.h5", "--format", "json"))["incomplete"]
        assert count in gap
        rows = csv.DictReader(io.StringIO(gpugap(command, "case.h5", "--format", "csv").stdout))
        assert [row["text"] for row in rows if row["row"] == "incomplete"] == [gap]
    assert "In the runs done so far, gpu " in said("compare", "case.h5")
    assert count in said("report", "case.h5", "-o", "-").split("</header>")[0]
    assert count in json.loads(said("export", "case.h5"))["gpugap.incomplete"]
    for gate in "--fail-over=1e9", "--require-complete":
        assert count in gpugap("compare", "case.h5", gate, status=3).stderr
    gpugap("import", "case.h5", "-o", "imported.h5")
    assert count in said("show", "imported.h5")


def test_a_copy_without_the_journal_counts_what_it_has(killed):
    shutil.copy("case.h5", "copy.h5")
    kept = len(ids_in("copy.h5"))
    assert kept < len(killed)
    assert f"only {kept} of 60 runs" in said("compare", "copy.h5")


def test_it_is_complete_once_all_that_any_job_was_asked_for_is_done(killed):
    done = start(*RUN, "--resume", "--only", "cpu")
    assert f"only {len(ids_in('case.h5'))} of 60 runs" in done.stdout
    assert "incomplete" not in start(*RUN, "--resume").stdout
    assert json.loads(said("show", "case.h5", "--format", "json"))["incomplete"] == []
    gpugap("compare", "case.h5", "--require-complete")


def test_a_killed_trace_is_not_complete():
    files = DATA / "format-1" / "killed.h5.spool", DATA / "format-1" / "lammps.h5"
    gpugap("compare", *files)
    done = gpugap("compare", *files, "--require-complete", status=3)
    assert "killed did not finish" in done.stderr


@pytest.mark.parametrize(
    "way",
    ["import", pytest.param("trace", marks=needs_tracer), "copy", "copy of an old partial file"],
)
def test_a_dead_jobs_journal_does_not_join_the_next_file_of_that_name(killed, way):
    Path("case.h5").unlink()
    if way == "import":
        gpugap("import", CPU_TABLE, "-o", "case.h5")
    elif way == "trace":
        gpugap("trace", "-o", "case.h5", "--", "true")
    else:
        shutil.copy(DATA / "format-1" / ("lammps.h5" if way == "copy" else "sweep.h5"), "case.h5")
    assert len(ids_in("case.h5")) == 1


def test_an_old_journal_does_not_join_a_new_file(killed):
    JOURNAL.unlink()
    own = ids_in("case.h5")
    shutil.copy(DATA / "format-1" / "sweep.h5.journal", JOURNAL)
    assert ids_in("case.h5") == own


def test_the_journal_lies_beside_the_target_of_a_link(killed):
    Path("link.h5").symlink_to("case.h5")
    assert ids_in("link.h5") == killed


@pytest.mark.parametrize(("place", "lost"), [(3, 0), (15, 0), (16, 1), (5000, 1)])
def test_a_damaged_journal_gives_up_its_whole_runs_and_resumes(killed, place, lost):
    content = bytearray(JOURNAL.read_bytes())
    content[place] ^= 0x40
    JOURNAL.write_bytes(content)
    kept = ids_in("case.h5")
    assert (len(kept), kept[-2:]) == (len(killed) - lost, killed[-2:])
    assert ("case.h5.journal is damaged" in said("show", "case.h5")) == bool(lost)
    start(*RUN, "--resume")
    assert len(set(ids_in("case.h5"))) == 60
