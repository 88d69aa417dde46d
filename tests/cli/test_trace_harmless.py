"""A traced program behaves as it would alone, and what was gathered survives its end."""

import os
import signal
import subprocess
import time

import pytest
from helpers import GPUGAP, by, gpugap, show, start
from tracing import HOST, Trace, compile_c, compile_source, mpirun


@pytest.fixture
def waiting(tmp_path):
    """A traced program that has made 100 calls, and exits on TERM with 40 plus its USR1s."""
    command = [GPUGAP, "trace", "-o", "run.h5", "--", HOST, "signals"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        yield process
        process.kill()


def assert_incomplete(file, calls, reason):
    (run,) = show(file)
    assert run["status"] == "incomplete"
    assert reason in run["reason"]
    assert by("name", run["routines"])["dgemm"]["calls"] in calls


def test_streams_arguments_and_status_pass_through(tmp_path):
    script = 'cat; printf "[%s]" "$@"; echo oops >&2; exit 7'
    words = ["", "a b", "--help", "-o", "--", "[1,2]", "x,y"]
    trace = Trace(tmp_path, "sh", "-c", script, "sh", *words, stdin=b"in", status=7)
    assert trace.done.stdout == "in" + "".join(f"[{word}]" for word in words)
    assert trace.done.stderr.startswith("oops\n")
    assert trace.run["reason"] == "the program exited with status 7"


def test_the_program_inherits_signal_settings_and_files_unchanged(tmp_path):
    look = ["sh", "-c", "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd"]
    ignoring = ["sh", "-c", "trap '' HUP USR2; exec \"$@\"", "sh"]
    traced = start(*ignoring, GPUGAP, "trace", "-o", tmp_path / "run.h5", "--", *look)
    assert traced.stdout == start(*ignoring, *look).stdout


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once_whether_sent_to_gpugap_or_to_all(tmp_path, waiting, send):
    send(waiting.pid, signal.SIGUSR1)
    time.sleep(0.5)
    send(waiting.pid, signal.SIGTERM)
    assert waiting.wait(timeout=20) == 41
    assert_incomplete(tmp_path / "run.h5", [100], "stopped by signal 15")


@pytest.fixture(scope="module")
def touchy(tmp_path_factory):
    return compile_source(tmp_path_factory.mktemp("touchy"), "touchy.c", "-pthread")


# On an old Linux, another clock drives the samples.
@pytest.mark.parametrize("system", [[], ["setarch", "--uname-2.6"]], ids=["new", "old"])
def test_sampling_cuts_no_system_call_short(tmp_path, touchy, system):
    trace = Trace(tmp_path, *system, touchy, "system_calls")
    assert trace.done.stdout == "cut short: 0\n"
    assert trace.rows["host/work"]["details"]["samples"] > 0


@pytest.mark.parametrize("what", ["signals", "threads", "coroutine", "children"])
def test_sampling_goes_on_unnoticed_through(tmp_path, touchy, what):
    trace = Trace(tmp_path, touchy, what)
    assert trace.done.stdout == start(touchy, what).stdout != ""
    assert trace.rows["host/work"]["details"]["samples"] > 0


def test_a_library_whose_symbols_vanish_ends_only_the_sampling(tmp_path):
    library = """#include <time.h>
    #define BUSY for (clock_t end = clock() + CLOCKS_PER_SEC / 5; clock() < end;) {}
    static void first(void) { BUSY }
    static void second(void) { BUSY }
    void run(int later) { later ? second() : first(); }
    asm(".pushsection .padding, \\"\\"; .zero 100000; .popsection");"""
    compile_c(tmp_path, "libcut.so", library, "-shared", "-fPIC")
    text = """#include <stdio.h>
    #include <unistd.h>
    void run(int);
    int main() { run(0); printf("%d", truncate("libcut.so", 50000)); run(1); }"""
    trace = Trace(tmp_path, compile_c(tmp_path, "app", text, "-L.", "-lcut", "-Wl,-rpath,."))
    assert (trace.done.stdout, trace.run["status"]) == ("0", "ok")
    assert "sampling crashed" in trace.unseen()


def test_a_crash_is_passed_on_and_leaves_the_counts(tmp_path):
    trace = Trace(tmp_path, HOST, "crash", 12, status=-signal.SIGSEGV)
    assert_incomplete(trace.file, [12], "ended by signal 11")


def test_one_rank_s_crash_leaves_a_file(tmp_path):
    words = [GPUGAP, "trace", "-o", "run.h5", "--", HOST, "ranks", "crash"]
    start(*mpirun(2), *words, cwd=tmp_path, status=128 + signal.SIGSEGV)
    assert_incomplete(tmp_path / "run.h5", [10, 20], "rank 1: was ended by signal 11")


def test_after_a_kill_the_spool_is_imported_and_not_overwritten(tmp_path, waiting):
    spool = tmp_path / "run.h5.spool"
    deadline = time.monotonic() + 20
    while not any(b"dgemm" in file.read_bytes() for file in spool.glob("*.running")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    time.sleep(0.5)
    waiting.kill()
    assert waiting.stdout.read() == b""  # The program has gone too.

    again = ["trace", "-o", "run.h5"]
    assert "gpugap import" in gpugap(*again, "--", "true", cwd=tmp_path, status=2).stderr
    gpugap("import", spool, "-o", tmp_path / "kept.h5")
    assert_incomplete(tmp_path / "kept.h5", [100], "had not ended")
    assert show(spool) == show(tmp_path / "kept.h5")

    (file,) = spool.glob("*.running")
    whole = file.read_bytes()
    for length in range(0, len(whole), len(whole) // 7):
        file.write_bytes(whole[:length])
        assert file.name in gpugap("import", spool, "-o", "x.h5", cwd=tmp_path, status=2).stderr
    gpugap(*again, "--force", "--", "true", cwd=tmp_path)
    assert not spool.exists()


def test_ranks_that_never_overlap_still_meet(tmp_path):
    for rank, status in (1, "incomplete"), (0, "ok"):
        step = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2"}
        trace = Trace(tmp_path, HOST, "products", 3, env={**step, "SLURM_PROCID": str(rank)})
        assert (trace.run["status"], trace.run["ranks"]) == (status, 2)
    assert "MPI" in trace.unseen()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--", "./absent"], 127, "cannot start ./absent"),
        (["--", "/"], 126, "cannot start /"),
        (["--metrics", "watts", "--", "true"], 2, "must be flops"),
        (["--kernels", "a", "--", "true"], 2, "--metrics"),
        (["--metrics", "flops", "--kernels", "(", "--", "true"], 2, "--kernels ("),
    ],
)
def test_bad_usage_leaves_nothing(tmp_path, words, status, message):
    done = gpugap("trace", "-o", "run.h5", *words, cwd=tmp_path, status=status)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_way_stops_it_before_the_program_runs(tmp_path):
    (tmp_path / "run.h5").write_text("precious")
    for output in "run.h5", "absent/run.h5":
        gpugap("trace", "-o", output, "--", "touch", "ran", cwd=tmp_path, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]
