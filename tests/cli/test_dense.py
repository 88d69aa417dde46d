"""conv, gemm and reduce as a user meets them."""

import pytest
from helpers import DATA, by, compare, finding_ids, gpugap, show

CONV = """workload = 'conv'
[parameters]
batch = 3
channels_in = 4
channels_out = 6
image = [9, 8]
filter = [3, 2]
"""
GEMM = "workload = 'gemm'\n[parameters]\nm = 16\nn = 8\nk = 24\nbatch = 6\n"
REDUCE = "workload = 'reduce'\n[parameters]\nelements = 100003\n"


def test_ranks_split_the_batch_and_sum_the_filter(job):
    text = CONV + "device = 'cpu'\nprecision = 'fp16'\npass = 'backward_filter'"
    run = job.run(text, ranks=4)["cpu"]
    assert (run["verified"], run["ranks"]) == (True, 3)
    assert by("name", run["routines"])["exchange"]["calls"] == 1
    assert run["parameters"]["precision"] == "fp32"
    assert any("no faster fp16" in remark for remark in run["remarks"])
    operations = 2 * 3 * 6 * (7 * 7) * 4 * (3 * 2)
    assert run["details"]["tflop_per_s"] == pytest.approx(operations / run["wall_s"] / 1e12)


def test_one_number_and_a_list_are_the_same_work(job):
    variants = "[[variant]]\nname = 'a'\nstride = 2\n[[variant]]\nname = 'b'\nstride = [2, 2]\n"
    runs = job.run(CONV + variants + "algorithm = 'im2col'")
    assert runs["b"]["details"]["method"] == "im2col and BLAS"
    assert compare(job.output)[0]["matched"]


def test_many_small_calls_are_found_by_measuring_one_batched_call(job):
    runs = job.run(GEMM + "batched = false", "--only", "gpu", fake={"FAKE_GPU_CALL_MS": "5"})
    assert by("name", runs["gpu"]["routines"])["gemm"]["calls"] == 6
    assert finding_ids(runs["gpu"])[0] == "small_calls"
    assert runs["gpu"]["findings"][0]["remedy"]["run"] == "gpu+batched=true"


@pytest.mark.parametrize("case", [CONV, GEMM, REDUCE], ids=["conv", "gemm", "reduce"])
def test_a_result_that_lacks_its_end_is_caught(job, case):
    runs = job.run(case, "--only", "gpu", fake={"FAKE_GPU_FAULT": "last_element"}, status=1)
    assert "from a direct fp64 sum" in runs["gpu"]["reason"]


def test_what_the_library_refuses_is_recorded(job):
    runs = job.run(CONV, fake={"FAKE_GPU_FAULT": "throw"}, status=1)
    assert runs["cpu"]["status"] == "ok"
    assert runs["gpu"]["reason"].startswith("plan failed: the fake library refuses it (doubles/")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("groups = 4", "groups must divide"),
        ("dilation = 5", "larger than the padded image"),
        ("stride = [1, 1, 1]", "stride has 3 lengths, and the image has 2"),
        ("algorithm = 'winograd'", 'needs api = "legacy"'),
    ],
)
def test_an_impossible_layer_is_refused(job, line, message):
    job.case.write_text(CONV + line)
    assert message in gpugap("run", job.case, "--dry-run", status=2).stderr


def test_half_precision_loses_as_written_and_the_ladder_mends_it():
    file = DATA / "v1-conv_few_channels-h200.h5"
    runs = by("id", show(file))
    assert runs["gpu_fp16"]["wall_s"] > runs["gpu_fp32"]["wall_s"]
    verdict = by("candidate", compare(file))["gpu_fp16"]
    assert verdict["outcome"] == "faster", "findings also appear when the GPU wins"
    assert set(finding_ids(verdict)) == {"unfused_bias", "layout_conversion", "slow_algorithm"}
    best = runs[[step for step in verdict["remedies"] if step["kept"]][-1]["run"]]
    assert best["wall_s"] < 2 * best["details"]["write_output_s"]


def test_idle_tensor_cores_come_first_with_their_evidence():
    file = DATA / "v1-conv_tensor_cores-h200.h5"
    (verdict,) = compare(file)
    first, layout = verdict["findings"][:2]
    assert (first["id"], first["remedy"]["basis"]) == ("tensor_cores_unused", "measured")
    assert "use no tensor cores" in first["evidence"]
    assert "With compute_layout=nhwc instead" in layout["remedy"]["text"]
    text = gpugap("compare", file).stdout
    for part in "CUDNN_TENSOR_OP_MATH", "PyTorch", "TFLOP/s of a measured", "ran in fp32":
        assert part in " ".join(text.split())
