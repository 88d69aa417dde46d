import gzip
import re

import pytest
from helpers import by, finding_ids, gpugap, show
from log_helpers import said
from profiles import PROFILES, assert_all_time_has_a_row, export, query, rows
from pytest import approx
from surveying import job_row, survey

KERNELS = "CUPTI_ACTIVITY_KIND_KERNEL"
CALLS = "CUPTI_ACTIVITY_KIND_RUNTIME"


def test_an_export_gives_the_sums_of_its_tables_and_the_idle_gpu(tmp_path):
    path = export(tmp_path)
    (run,) = show(path)
    found = rows(run)
    assert (run["device"], run["gpus"], run["wall_s"]) == ("gpu", 1, approx(5.597, abs=1e-3))
    assert (found["kernel"]["calls"], found["kernel"]["gpu_s"]) == (250, approx(2.205e-3, rel=1e-3))
    copies = query(path, "SELECT count(*), 1e-9 * sum(end - start) FROM CUPTI_ACTIVITY_KIND_MEMCPY")
    assert (found["copy"]["calls"], found["copy"]["gpu_s"]) == approx(copies)
    assert run["gpu_busy_s"] == approx(found["kernel"]["gpu_s"] + found["copy"]["gpu_s"])
    assert_all_time_has_a_row(run)
    assert finding_ids(run)[0] == "gpu_idle"
    assert said(run["unchecked"], "the host's functions") and "io" not in found


def test_kernels_that_overlap_keep_the_gpu_busy_only_once(tmp_path):
    twice = f"""CREATE TABLE more AS SELECT * FROM {KERNELS};
        UPDATE more SET streamId = 99, correlationId = correlationId + 100000;
        INSERT INTO {KERNELS} SELECT * FROM more"""
    (once,), (run,) = show(export(tmp_path)), show(export(tmp_path, script=twice))
    assert rows(run)["kernel"]["gpu_s"] == approx(2 * rows(once)["kernel"]["gpu_s"])
    assert run["gpu_busy_s"] == approx(once["gpu_busy_s"])


def test_launches_without_their_kernels_give_no_gpu_time_of_zero(tmp_path):
    script = f"DROP TABLE {KERNELS}; DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY"
    (run,) = show(export(tmp_path, script=script))
    assert (run["gpu_busy_s"], rows(run)["kernel"]["gpu_s"], run["findings"]) == (None, None, [])
    assert "the GPU's work" in run["unchecked"]
    assert survey(tmp_path)["jobs"][0]["wasted_gpu_hours"] is None


def test_a_file_for_each_rank_is_one_run_with_samples_mpi_and_ranges():
    files = sorted(PROFILES.glob("uneven-*.sqlite.xz"))
    (run,) = show(*reversed(files))
    found = by("name", run["routines"])
    assert (run["program"], run["ranks"], run["details"]["shown_rank"]) == ("uneven", 2, 1)
    assert found["relax"]["wall_s"] == approx(0.6, rel=0.2)
    assert (found["MPI_Allreduce"]["calls"], found["step"]["calls"]) == (20, 20)
    assert found["MPI_Allreduce"]["details"]["bytes"] == 20 * 8 * 8
    (finding,) = run["findings"]
    assert (finding["id"], finding["time_s"]) == ("load_imbalance", approx(0.2, rel=0.2))
    assert_all_time_has_a_row(run)
    assert said(show(files[0])[0]["remarks"], "holds 1 of its 2 ranks")
    assert len(show(files[0], files[0])) == 2
    assert len(survey(*files)["jobs"]) == 1


def test_it_is_only_read_and_may_be_packed_or_piped(tmp_path):
    path = export(tmp_path, saved_as="what? 100%.txt")
    content = path.read_bytes()
    (plain,) = show(path)
    assert [*tmp_path.iterdir()] == [path] and path.read_bytes() == content
    assert show("-", stdin=gzip.compress(content))[0]["routines"] == plain["routines"]


def test_nothing_of_the_host_or_the_environment_is_stored_or_shown(tmp_path):
    script = """CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'Hostname' name, 'private-host' value;
        DROP TABLE IF EXISTS META_DATA_CAPTURE;
        CREATE TABLE META_DATA_CAPTURE (name, value);
        INSERT INTO META_DATA_CAPTURE VALUES
            ('PROCESS_0:ENVIRONMENT_VARIABLE', 'KEY="private-key"'),
            ('PROCESS_0:ENVIRONMENT_VARIABLE', 'SLURM_JOB_ID="31"')"""
    path, stored = export(tmp_path, script=script), tmp_path / "stored.h5"
    gpugap("import", path, "-o", stored)
    assert b"private-" not in stored.read_bytes()
    assert "private-" not in gpugap("report", path, "-o", "-").stdout
    (before,), (after,) = show(path), show(stored)
    assert all(before[key] == after[key] for key in ("routines", "findings", "unchecked"))
    (job,) = survey(path, rows=[job_row(31, 3600, 1)])["jobs"]
    assert job["wasted_gpu_hours"] == approx(before["findings"][0]["time_s"] / before["wall_s"])


ENDLESS = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id, 'x' value"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("DROP TABLE StringIds", "not an Nsight Systems export"),
        (f"DROP TABLE StringIds; CREATE VIEW StringIds AS {ENDLESS} FROM n", "has no StringIds"),
        ("CREATE TABLE StringTable (x)", "nvprof -i"),
        ("UPDATE META_DATA_EXPORT SET value = '4.0.0' WHERE name LIKE '%SCHEMA_VERSION'", "4.0.0"),
        (f"ALTER TABLE {KERNELS} RENAME deviceId TO gpu", f"{KERNELS} has no column deviceId"),
        (f"UPDATE {CALLS} SET end = 9e18", "which is impossible"),
    ],
)
def test_a_foreign_file_or_schema_is_refused_with_the_cause(tmp_path, script, cause):
    message = gpugap("show", export(tmp_path, script=script), status=2).stderr
    assert re.search(f"idle-gpu.sqlite: .*{cause}", message)


def test_a_cut_file_and_a_report_say_what_to_do(tmp_path):
    path = export(tmp_path)
    content = path.read_bytes()
    path.write_bytes(content[:100_000])
    assert f"it has 100000 of its {len(content)} bytes" in gpugap("show", path, status=2).stderr
    report = tmp_path / "my run.nsys-rep"
    report.write_bytes(b"NVIDIA Tegra Profiler Report 36398880.\n\x0bLocal")
    message = gpugap("show", report.name, cwd=tmp_path, status=2).stderr
    assert "nsys export --type sqlite --output 'my run.sqlite' 'my run.nsys-rep'" in message
