import itertools

import pytest
from helpers import FAKE_NVML, INPUTS, by, finding_ids, gpugap

MEMORIES = ["heap", "vector", "pinned", "registered", "device"]


def case(rest="", **keys):
    lines = "".join(f"{key.rstrip('_')} = {value!r}\n" for key, value in keys.items())
    return f"workload = 'transfer'\n[[variant]]\nname = 'copy'\n{lines}{rest}"


def test_the_shipped_matrix_runs_its_host_rows_without_a_gpu(job):
    text = (INPUTS / "transfer_32mb.toml").read_text()
    runs = job.run(text, "--set", "bytes=4 MB", fake={"FAKE_GPU_UUIDS": ""})
    done = {id for id, run in runs.items() if run["verified"] and not run["remedy_of"]}
    pairs = itertools.product(MEMORIES[:2], repeat=2)
    assert done == {f"memcpy[from={a},to={b}]" for a, b in pairs} | {"heap_to_new_heap"}
    assert runs["device_to_heap"]["status"] == "skipped"
    assert "the host's measured copy rate" in job.done.stdout
    assert "from \\ to" in job.done.stdout

    fresh = runs["heap_to_new_heap"]
    assert list(by("name", fresh["routines"])) == ["allocate", "first_touch", "copy", "free"]
    touch = by("id", fresh["findings"])["first_touch"]["remedy"]
    assert touch["basis"] == "measured"
    assert runs[touch["run"]]["parameters"]["allocate"] == "once"
    assert fresh["details"]["gb_per_s"] == pytest.approx(4e6 / fresh["wall_s"] / 1e9)
    assert "host_device_traffic" not in finding_ids(fresh)


def test_every_way_to_and_from_the_device_delivers_odd_sizes(job):
    sweep = """[sweep]
from = ['vector', 'device']
to = ['heap', 'registered', 'device']
method = ['auto', 'pipelined']
allocate = ['once', 'every_call']
"""
    runs = job.run(case(sweep, bytes=2_500_003, count=2), "--no-remedies", fake={})
    for run in runs.values():
        keys = run["parameters"]
        crosses = (keys["from"] == "device") != (keys["to"] == "device")
        assert run["verified"] or (keys["method"] == "pipelined" and not crosses), run
    assert sum(bool(run["verified"]) for run in runs.values()) == 18


@pytest.mark.parametrize("allocate", ["once", "every_call"])
def test_a_byte_that_is_not_copied_fails_the_run(job, allocate):
    text = case(bytes=1001, count=3, from_="pinned", to="heap", allocate=allocate)
    text += "method = 'cuda_memcpy'"
    run = job.run(text, fake={"FAKE_GPU_FAULT": "last_byte"}, status=1)["copy"]
    assert (run["reason"], run["wall_s"]) == (
        "wrong result: 3 bytes did not arrive as they were sent",
        None,
    )


def test_ranks_copy_at_once_and_send_to_each_other(job):
    text = (INPUTS / "transfer_ranks.toml").read_text()
    runs = job.run(text, "--set", "bytes=100001", ranks=3, fake=FAKE_NVML)
    for name in "host[peer=self]", "host[peer=same_node]", "device[peer=same_node]":
        assert runs[name]["verified"]
        assert runs[name]["details"]["bytes"] == 3 * 100001
    assert runs["host[peer=self]"]["details"]["alone_gb_per_s"] > 0
    assert "two or more nodes" in runs["host[peer=other_node]"]["reason"]
    # Three ranks on one GPU share one link.
    details = runs["device_to_pinned"]["details"]
    assert details["limit"] != "the PCIe link" or round(details["limit_gb_per_s"]) == 63


def test_nothing_stands_in_for_device_memory(job):
    text = "workload = 'transfer'\n[parameters]\nbytes = 64\nfrom = 'device'"
    runs = job.run(text, "--require-gpu", "--no-remedies", fake={})
    assert (runs["cpu"]["status"], runs["gpu"]["status"]) == ("skipped", "ok")


@pytest.mark.parametrize(
    ("size", "exact"),
    [("32 MB", 32_000_000), ("32MiB", 1 << 25), ("1.5 kb", 1500), ("7 B", 7), ("1e3", 1000)],
)
def test_sizes_may_have_units(job, size, exact):
    job.case.write_text(f"workload = 'transfer'\n[sweep]\nbytes = ['{size}']")
    assert f"[bytes={exact}]" in gpugap("run", job.case, "--dry-run").stdout


@pytest.mark.parametrize("size", ["32 M", "1,5 MB", "MB", "0 kB", "9999 TB"])
def test_an_unclear_size_is_refused(job, size):
    job.case.write_text(case(bytes=size))
    assert "case.toml:4: bytes " in gpugap("run", job.case, "--dry-run", status=2).stderr
