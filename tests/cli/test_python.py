"""The Python package, against the program's own reading of the same files."""

import shutil
import struct
import sys

import h5py
import helpers
import pandas as pd
import pytest
from helpers import CPU_TABLE, DATA, GPU_TABLE, GPUGAP, ROOT, pip_install, show, start

import gpugap

PACKAGE = ROOT / "analysis" / "python"
PLANEWAVE = DATA / "v1-planewave_vdw-h200.h5"


def records(frame, columns):
    rows = frame[columns].astype(object)
    return rows.where(rows.notna(), None).to_dict("records")


def assert_reads_as_the_program_does(path):
    results, shown = gpugap.load(path), show(path)
    columns = ["id", "device", "status", "ranks", "gpus", "wall_s", "verified", "remedy_of"]
    assert records(results.runs, columns) == [{key: run[key] for key in columns} for run in shown]
    columns = ["name", "kind", "parent", "calls", "wall_s", "cpu_s", "gpu_s", "gpu_calls"]
    assert records(results.breakdown, ["run", *columns]) == [
        {"run": run["id"]} | {key: routine[key] for key in columns}
        for run in shown
        for routine in run["routines"]
    ]
    assert list(zip(results.samples["run"], results.samples["wall_s"], strict=True)) == [
        (run["id"], seconds) for run in shown for seconds in run["samples_s"]
    ]
    return results


@pytest.mark.parametrize("path", sorted(DATA.glob("*.h5")), ids=lambda path: path.stem)
def test_stored_results(path):
    assert_reads_as_the_program_does(path)


def test_routines_by_rank():
    results = gpugap.load(PLANEWAVE)
    cpu = results.routines.query("run == 'cpu'").pivot(
        index="rank", columns="name", values="wall_s"
    )
    with h5py.File(PLANEWAVE) as file:
        names = list(file["runs/000000/routines/name"].asstr())
        assert cpu[names].to_numpy().tolist() == file["runs/000000/by_rank/wall_s"][()].tolist()
    assert list(results.ranks.query("run == 'cpu'")["rank"]) == list(range(16))
    assert results.job["case_file"] == "planewave_vdw.toml"


def test_a_sweep_groups_by_its_key():
    runs = gpugap.load(DATA / "v1-fft_crossover-h200.h5").runs
    sizes = runs[runs["remedy_of"].isna()].groupby("parameters.grid").size()
    assert (len(sizes), set(sizes), sizes.index[0]) == (9, {4}, (4, 4, 4))


def test_a_fresh_job_and_an_imported_log(job, tmp_path):
    job.run('workload = "fft"\nparameters.grid = [16, 16, 16]', ranks=2)
    assert set(assert_reads_as_the_program_does(job.output).routines["rank"]) >= {0, 1}

    helpers.gpugap("import", GPU_TABLE, "-o", tmp_path / "log.h5")
    results = assert_reads_as_the_program_does(tmp_path / "log.h5")
    fft = results.routines.set_index("name").loc["fft"]
    assert (fft["wall_s"], fft["calls"], fft["rank"] is pd.NA) == (892.58, 12061, True)
    assert (len(results.samples), list(results.samples)) == (0, ["run", "sample", "wall_s"])


@pytest.mark.parametrize(
    ("change", "runs", "damaged"),
    [
        (lambda whole: whole, 4, False),
        (lambda whole: whole[:-100], 3, False),
        (lambda whole: whole[:-100] + bytes(100), 3, False),
        (lambda whole: whole[:-100] + bytes(5000), 3, False),
        (lambda whole: b"x" + whole[1:], 4, False),
        (lambda whole: whole[:900] + b"damage" + whole[906:], 3, True),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is damaged")
def test_a_killed_job_has_its_last_runs_in_the_journal(tmp_path, change, runs, damaged):
    path = tmp_path / "killed.h5"
    path.write_bytes((DATA / "format-1" / "sweep.h5").read_bytes())
    journal = (DATA / "format-1" / "sweep.h5.journal").read_bytes()
    (tmp_path / "killed.h5.journal").write_bytes(change(journal))
    results = assert_reads_as_the_program_does(path)
    assert (len(results.runs), bool(results.incomplete)) == (runs, damaged)


def test_a_stopped_job_warns_and_takes_no_other_jobs_journal(job):
    job.run("workload = 'fft'\n[parameters]\ngrid = [4]\n[sweep]\nseed = [1, 2, 3]", "--only=cpu")
    with h5py.File(job.output, "r+") as file:
        del file["runs/000002"]
        file["job"].attrs.modify("finished", 0.0)
    journal = (DATA / "format-1" / "sweep.h5.journal").read_bytes()
    (job.folder / "case.h5.journal").write_bytes(journal)
    with pytest.warns(UserWarning, match="only 2 of 3 runs"):
        results = assert_reads_as_the_program_does(job.output)
    with pytest.warns(UserWarning, match="only 2 of 3 runs"):
        found = gpugap.compare(job.output, program=helpers.GPUGAP)
    assert results.incomplete == found.json["incomplete"]


def test_files_that_are_no_results(tmp_path):
    with pytest.raises(FileNotFoundError):
        gpugap.load(tmp_path / "absent.h5")
    with pytest.raises(gpugap.FormatError, match="gpugap import"):
        gpugap.load(GPU_TABLE)
    path = tmp_path / "bad.h5"
    path.write_bytes(PLANEWAVE.read_bytes()[:20_000])
    with pytest.raises(gpugap.FormatError, match=r"bad\.h5: truncated"):
        gpugap.load(path)
    for attributes, message in ({}, "no format_version"), ({"format_version": 2}, "version 2"):
        with h5py.File(path, "w") as file:
            file.attrs.update(attributes)
        with pytest.raises(gpugap.FormatError, match=message):
            gpugap.load(path)


def test_damage_is_refused_and_an_edit_is_read(tmp_path):
    path = tmp_path / "log.h5"
    helpers.gpugap("import", GPU_TABLE, "-o", path)
    whole = path.read_bytes()
    wrong_time = whole.replace(struct.pack("d", 892.58), struct.pack("d", 89.258))
    for damaged in wrong_time, whole[:-4096] + bytes(4096), whole[:-5]:
        path.write_bytes(damaged)
        with pytest.raises(gpugap.FormatError, match=r"log\.h5: .*checksum"):
            gpugap.load(path)
        said = helpers.gpugap("show", path, status=2).stderr
        assert "log.h5: is truncated or damaged: its checksum" in said

    path.write_bytes(whole)
    with h5py.File(path, "r+") as file:
        file["runs/000000"].attrs.modify("wall_s", 2000.0)
    assert list(assert_reads_as_the_program_does(path).runs["wall_s"]) == [2000]


def test_comparisons_come_from_the_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GPUGAP", str(GPUGAP))
    shutil.copy(GPU_TABLE, "--gpu; run.txt")
    found = gpugap.compare(CPU_TABLE, "--gpu; run.txt")
    assert found.verdicts["ratio"].item() == pytest.approx(1849.28 / 174.94)
    assert found.attribution["lost_s"].sum() == pytest.approx(1674.34)
    assert list(found.findings["id"]) == ["host_fallback", "too_few_host_cores"]
    assert gpugap.compare(GPU_TABLE).verdicts["ratio"].empty
    with pytest.raises(gpugap.ProgramError, match="no run has that name"):
        gpugap.compare(CPU_TABLE, GPU_TABLE, baseline="-x")
    with pytest.raises(gpugap.ProgramError, match="cannot find"):
        gpugap.compare(CPU_TABLE, program="./absent")


def test_diagnoses_come_from_the_program():
    found = gpugap.show(CPU_TABLE, GPU_TABLE, program=GPUGAP)
    assert list(found.runs["wall_s"]) == [174.94, 1849.28]
    assert "10798" in found.runs["diagnosis.cause"][1]
    assert found.findings.query("id == 'host_fallback'")["run"].item() == GPU_TABLE.name
    assert list(found.routines.query("name == 'v_of_rho'")["wall_s"]) == [95.06, 1540.48]
    assert gpugap.show(DATA / "corpus" / "kmers-gpu.h5.xz", program=GPUGAP).findings["id"].empty


def test_pip_installs_it_and_the_example_plots_without_the_program(tmp_path):
    site = tmp_path / "site"
    pip_install(PACKAGE, site)
    assert (site / "gpugap" / "py.typed").exists()
    version = helpers.gpugap("--version").stdout.split()[1]
    assert (site / f"gpugap-{version}.dist-info").is_dir()

    example = shutil.copy(PACKAGE / "examples" / "plot_routines.py", tmp_path)
    alone = {"PYTHONPATH": str(site), "PATH": "", "MPLCONFIGDIR": str(tmp_path)}
    start(sys.executable, example, PLANEWAVE, "plot.svg", env=alone, cwd=tmp_path)
    plot = (tmp_path / "plot.svg").read_text()
    assert "v_of_rho" in plot
    assert "gpu_host_xc" in plot
