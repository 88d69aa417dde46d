import csv
import gzip
import io
import json
import os
import random
from pathlib import Path

import pytest
from helpers import DATA, SHARED, by, compare, gpugap, needs_shared, show
from pytest import approx
from surveying import by_file, lammps_log, pw_log, survey, waste_of, write

HOUR = 3600
MONTH = {
    "a/slower.log": lammps_log(4 * HOUR, gpus=2),
    "a/longer.log": lammps_log(20 * HOUR, gpus=1, steps=10_000),
    "a/faster.log": lammps_log(HOUR / 2, gpus=4, comm=0.6),
    "b/twin.log": lammps_log(HOUR),
    "b/slow-cpu.log": lammps_log(3 * HOUR),
    "c/alone.log": lammps_log(2 * HOUR, gpus=4, comm=0.5, atoms=8_000_000),
    "c/healthy.log": lammps_log(HOUR, gpus=1, atoms=9_000_000),
    "c/silent.log": lammps_log(60, banner=False),
    "c/in.melt": "units lj\nrun 1000\n",
}


@pytest.fixture
def month(tmp_path):
    return write(tmp_path / "month", MONTH)


def test_waste_is_what_the_twin_would_save_or_else_the_first_findings_share(month):
    result = survey(month)
    waste = {"longer.log": 10, "slower.log": 6, "alone.log": 4, "faster.log": 0, "healthy.log": 0}
    assert waste_of(result) == approx(
        waste | {"twin.log": 0, "slow-cpu.log": 0, "silent.log": None}
    )
    jobs = by_file(result)
    assert [*jobs][:3] == ["longer.log", "slower.log", "alone.log"]
    assert [*jobs][-1] == "silent.log"
    assert (jobs["slower.log"]["basis"], jobs["slower.log"]["twin"]) == (
        "twin",
        f"{month}/b/twin.log",
    )
    assert (jobs["alone.log"]["basis"], jobs["alone.log"]["twin"]) == ("finding", None)
    (run,) = show(month / "c/alone.log")
    assert jobs["alone.log"]["finding"] == run["findings"][0]["id"] == "exchange_bound"
    assert jobs["alone.log"]["action"] == run["diagnosis"]["action"]
    assert [jobs["silent.log"][key] for key in ("device", "gpus", "gpu_hours")] == [None] * 3
    assert result["skipped"] == [{"file": f"{month}/c/in.melt", "reason": "found no timings"}]
    assert (result["total"]["gpu_hours"], result["total"]["wasted_gpu_hours"]) == approx((39, 20))
    causes = {each["name"]: each["wasted_gpu_hours"] for each in result["by_cause"]}
    assert (causes["exchange_bound"], sum(causes.values())) == approx((4, 20))
    assert [(each["name"], each["unjudged_jobs"]) for each in result["by_code"]] == [("LAMMPS", 1)]
    assert result["by_user"] == []


@needs_shared
def test_real_logs_get_the_gap_and_the_finding_that_compare_gives():
    jobs = by_file(survey(SHARED / "logs"))
    assert len(jobs) == len(json.loads((SHARED / "logs" / "expected.json").read_text()))
    paired = [job for job in jobs.values() if job["twin"]]
    assert len(paired) > 10
    for job in paired:
        (verdict,) = compare(job["twin"], job["file"])
        assert verdict["matched"]
        assert job["wasted_share"] == approx(max(1 - 1 / verdict["ratio"], 0))
        assert job["finding"] == next((each["id"] for each in verdict["findings"]), None)
    assert jobs["si408k-ph-gpu-rtx6000.out"]["wasted_gpu_hours"] == approx((28980 - 16020) / HOUR)


@pytest.mark.parametrize("unsaid", ["", "MPI processes distributed"])
def test_the_twin_is_of_like_size_and_never_far_larger(tmp_path, unsaid):
    def twin_after(name, hours, nodes, gpu=False):
        text = pw_log(hours, nodes, ranks=64 * nodes, gpu=gpu)
        write(tmp_path, {name: text.replace(unsaid, "")})
        return by_file(survey(".", cwd=tmp_path))["gpu.out"]["twin"]

    assert twin_after("gpu.out", 4, 1, gpu=True) is None
    assert twin_after("8.out", 1, 8) is None
    assert twin_after("2.out", 2, 2) == "./2.out"
    assert twin_after("1.out", 3, 1) == "./1.out"


def test_a_killed_job_is_judged_by_its_first_iterations(tmp_path):
    write(tmp_path, {"gpu.out": pw_log(4, gpu=True).split("electrons    :")[0]})
    assert waste_of(survey(tmp_path)) == {"gpu.out": None}
    write(tmp_path, {"cpu.out": pw_log(1)})
    assert waste_of(survey(tmp_path))["gpu.out"] == approx(3)


def test_the_runs_of_one_log_add_up(tmp_path):
    stages = lammps_log(HOUR, gpus=2, comm=0.5) * 3 + lammps_log(HOUR, gpus=2, atoms=9_000_000)
    (job,) = survey(write(tmp_path, {"log.lammps": stages}))["jobs"]
    assert (job["wall_s"], job["gpu_hours"], job["wasted_gpu_hours"]) == approx((4 * HOUR, 8, 3))
    many = "".join(lammps_log(36, gpus=2, comm=0.5, atoms=8_000_000 + n) for n in range(100))
    (job,) = survey(write(tmp_path, {"log.lammps": many}))["jobs"]
    assert (job["gpu_hours"], job["wasted_gpu_hours"]) == approx((2, 1))


def test_a_run_counts_once_however_it_is_reached_or_reported(tmp_path):
    log = lammps_log(HOUR, gpus=2, comm=0.5)
    files = {"job/log.lammps": log, "job/slurm-77.out": "starting\n" + log, ".snapshot/log": log}
    files |= {"job/rep1/screen": "starting\n" + log, "backup/slurm-77.out": "starting\n" + log}
    write(tmp_path, files)
    (tmp_path / "latest").symlink_to("job/log.lammps")
    (tmp_path / "job" / "loop").symlink_to(tmp_path)
    result = survey(tmp_path, tmp_path / "job", tmp_path / "job/log.lammps")
    assert [(job["id"], job["gpu_hours"]) for job in result["jobs"]] == [("77", 2)]
    assert [each["file"] for each in result["skipped"]] == [f"{tmp_path}/.snapshot"]
    write(tmp_path, {"job/slurm-78.out": "starting too\n" + log})
    result = survey(tmp_path / "job")
    assert {"77", "78"} <= {job["id"] for job in result["jobs"]}
    assert "as a backup's would be" in result["notes"][0]


def test_what_cannot_be_read_is_listed_with_its_cause(tmp_path):
    results = (DATA / "format-1" / "lammps.h5").read_bytes()
    files = {
        "good.gz": gzip.compress(lammps_log(HOUR, gpus=1).encode()),
        "WAVECAR": bytes(50_000) + random.Random(1).randbytes(100_000),
        "cut.h5": results[:5000],
        "comma.log": lammps_log(1.5).replace("1.5", "1,5"),
        "charges.h5": results[:8],
        "empty": "",
        "tutorial.md": f"It prints:\n```\n{lammps_log(9, gpus=1)}```",
    }
    write(tmp_path, files)
    os.truncate(tmp_path / "charges.h5", 2**30)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "dangling").symlink_to("nothing")
    result = survey(tmp_path)
    assert [*by_file(result)] == ["good.gz"]
    reasons = {Path(each["file"]).name: each["reason"] for each in result["skipped"]}
    causes = {"WAVECAR": "not text", "cut.h5": "truncated", "comma.log": "comma", "pipe": "plain"}
    causes |= {"charges.h5": "limit of 64", "empty": "no timings", "dangling": "No such file"}
    causes |= {"tutorial.md": "documentation"}
    assert reasons.keys() == causes.keys()
    assert all(causes[name] in reason for name, reason in reasons.items()), reasons
    assert "nowhere: cannot read it" in gpugap("survey", "nowhere", status=2).stderr


def test_results_files_traces_and_imported_logs_are_jobs(month, tmp_path):
    stored = tmp_path / "stored"
    stored.mkdir()
    gpugap("import", month / "b/twin.log", month / "a/slower.log", "-o", stored / "ticket.h5")
    assert [job["wasted_gpu_hours"] for job in survey(stored)["jobs"]] == approx([6, 0])
    trace = DATA / "corpus" / "first_try-gpu.h5.xz"
    ((job,), (run,)) = survey(trace)["jobs"], show(trace)
    assert job["wasted_gpu_hours"] == approx(run["findings"][0]["time_s"] / HOUR)
    jobs = by_file(survey(DATA / "format-1"))
    assert {"sweep.h5", "tuned.h5", "killed.h5.spool", "convolution.h5"} <= jobs.keys()


def test_the_site_counts_and_prices_the_gpus(tmp_path):
    site = write(
        tmp_path, {"site.toml": 'charge_unit = "SU"\n[gpu]\ngpus_per_node = 4\ncharge = 100\n'}
    )
    jobs = write(tmp_path / "jobs", {"gpu.out": pw_log(2, ranks=8, gpu=True), "cpu.out": pw_log(1)})
    job = by_file(survey(jobs))["gpu.out"]
    assert (job["gpus"], job["wasted_gpu_hours"], job["wasted_share"]) == (None, None, 0.5)
    assert "1. gpu.out: 1 GPU-hours for each of its GPUs" in gpugap("survey", jobs).stdout
    result = survey(jobs, "--site", site / "site.toml")
    job = by_file(result)["gpu.out"]
    assert (job["wasted_gpu_hours"], job["wasted_cost"], result["cost_unit"]) == (4, 100, "SU")


def test_every_format_has_the_same_figures_and_names_stay_text(month, tmp_path):
    name = "=<script>|*x*.log"
    (month / "a/longer.log").rename(month / name)
    words = ["survey", *sorted(path.name for path in month.iterdir())]
    text, markdown, table, page = (
        gpugap(*words, "--format", form, cwd=month).stdout
        for form in ("text", "markdown", "csv", "html")
    )
    for each in text, markdown, page:
        assert "20 of 39 GPU-hours are wasted, in 3 of 5 GPU jobs." in each
        assert "in.melt" in each
    assert f"1. {name}: 10 of 20 GPU-hours\n  file       {name}\n" in text
    assert max(map(len, text.splitlines())) <= 100
    assert r"=\<script\>\|\*x\*.log" in markdown
    assert "=&#60;script&#62;" in page and page.count("<script>") == 1
    rows = list(csv.DictReader(io.StringIO(table)))
    assert (rows[0]["file"], float(rows[0]["wasted_gpu_hours"])) == ("'" + name, approx(10))
    assert float(by("row", rows)["total"]["gpu_hours"]) == approx(39)
    assert by("row", rows)["skipped"]["file"] == "c/in.melt"
    gpugap(*words, "-o", tmp_path / "month.html", cwd=month)
    assert (tmp_path / "month.html").read_text() == page


def test_it_never_writes_over_a_log(month):
    log = month / "b/twin.log"
    assert "input" in gpugap("survey", month, "-o", log, "--force", status=2).stderr
    assert log.read_text() == MONTH["b/twin.log"]
