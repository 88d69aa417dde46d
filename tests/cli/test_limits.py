"""Input past a limit is refused by name, quickly and in little memory."""

import gzip

import pytest
from helpers import CPU_TABLE, DATA, GPUGAP, SANITIZED, gpugap, show, start

FFT = "workload = 'fft'\n[parameters]\n"
HUNDRED = list(range(1, 101))


def capped(*words, status):
    cap = "true" if SANITIZED else "ulimit -v 400000 && ulimit -t 10"
    return start("bash", "-c", cap + ' && exec "$@"', "bash", GPUGAP, *words, status=status)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            FFT + f"grid = [8]\n[sweep]\nbatch = {HUNDRED}\nseed = {HUNDRED}\nthreads = {HUNDRED}",
            "more than the limit of 100000 runs",
        ),
        (
            FFT + "grid = [2147483647, 2147483647, 2147483647]\nbatch = 2147483647",
            "exceed the limit of 2^56",
        ),
        (FFT + "grid = [8]\n#" + "x" * 2**20, "larger than the limit of 1.00 MiB"),
        (FFT + "grid = " + "[" * 100_000, "not valid TOML"),
        (FFT + "grid = [8]\nmax_seconds = 0,5", "case.toml:4: not valid TOML"),
    ],
    ids=["sweep", "product", "size", "nesting", "comma"],
)
def test_a_case_past_a_limit(tmp_path, text, message):
    (tmp_path / "case.toml").write_text(text)
    said = capped("run", tmp_path / "case.toml", "--dry-run", status=2).stderr
    assert "case.toml" in said
    assert message in said


@pytest.mark.parametrize(
    ("start", "entry", "count", "limit"),
    [
        ("", "clock{} : 1.00s CPU 1.00s WALL ( 1 calls)", 2001, "2000 timers"),
        ("", "PWSCF : {}.00s CPU 1.00s WALL\nJOB DONE.", 10_001, "10000 runs"),
        ('<total label="PWSCF">', '<partial label="clock{}">', 2001, "2000 timers"),
        ("", '<total label="PWSCF"><wall>{}</wall></timing_info>', 10_001, "10000 runs"),
    ],
    ids=["clocks", "runs", "xml_clocks", "xml_runs"],
)
def test_a_log_past_a_limit(tmp_path, start, entry, count, limit):
    (tmp_path / "job.out").write_text("\n".join([start, *map(entry.format, range(count)), ""]))
    said = capped("show", tmp_path / "job.out", status=2).stderr
    assert "job.out:" in said
    assert f"more than the limit of {limit}" in said


@pytest.mark.parametrize("command", ["show", "resume"])
def test_a_results_file_past_the_limit_is_not_read_first(tmp_path, command):
    (tmp_path / "case.toml").write_text(FFT + "grid = [8]")
    with (tmp_path / "case.h5").open("wb") as file:
        file.write(b"\x89HDF\r\n\x1a\n")
        file.truncate(5 << 30)
    if command == "show":
        said = capped("show", tmp_path / "case.h5", status=2).stderr
    else:
        said = gpugap("run", "case.toml", "--resume", cwd=tmp_path, status=2).stderr
    assert "case.h5" in said
    assert "larger than the limit of 4.00 GiB" in said


def test_a_gzip_that_expands_without_end(tmp_path):
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b"x" * 2**24) * 4096)
    said = capped("show", tmp_path / "bomb.gz", status=2).stderr
    assert "bomb.gz: cannot read it: it expands past the limit of 500 times" in said


def test_a_line_larger_than_the_memory_is_passed_over(tmp_path):
    with (tmp_path / "long.out").open("wb") as file:
        file.seek(500_000_000)
        file.write(b"\n" + CPU_TABLE.read_bytes())
    total = show(CPU_TABLE)[0]["wall_s"]
    assert f"long.out: {total} s" in capped("show", tmp_path / "long.out", status=0).stdout


@pytest.mark.parametrize("found", sorted((DATA / "fuzzed").iterdir()), ids=lambda path: path.name)
def test_what_the_fuzzers_found_is_refused_by_name(found):
    words = ["run", found, "--dry-run"] if found.suffix == ".toml" else ["show", found]
    assert found.name in capped(*words, status=2).stderr
