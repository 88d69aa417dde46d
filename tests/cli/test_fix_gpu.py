"""`gpugap fix` on a real GPU."""

import re

import pytest
from fixing import COPIES, POOL, account_of, fixed, program, short_while_loading
from helpers import start
from test_gpu import pytestmark  # noqa: F401

REUSED = r"[1-9]\d* of \d+ allocations reused a block"
STAGED = r"[1-9]\d* copies went through pinned buffers.*"
KEPT = r"\d+ of \d+ allocations? reused a block"


@pytest.mark.parametrize(
    ("name", "scenario", "said"),
    [("pool", *each) for each in POOL.items()] + [("copies", *each) for each in COPIES.items()],
)
def test_through_the_driver(name, scenario, said):
    account = account_of(name, program("driver"), scenario, others=",pool,plans,copies")
    assert re.fullmatch(said, account)


def test_memory_comes_back_while_a_library_is_being_loaded(tmp_path):
    short_while_loading(tmp_path)


@pytest.mark.parametrize(
    ("build", "scenario", "name", "said"),
    [
        ("runtime", "late_kernel", "pool", REUSED),
        ("runtime", "captures", "pool", REUSED + r"; passed through: \d+ during graph capture"),
        ("per_thread", "captures", "pool", REUSED + r"; passed through: \d+ during graph capture"),
        ("runtime", "reset", "pool", "2 of 4 allocations reused a block"),
        ("runtime", "fault", "pool", KEPT + "; passed through: 1 .*"),
        ("runtime", "short_pool", "pool", KEPT),
        ("runtime", "short_launch", "pool", KEPT),
        ("runtime", "short_capture", "pool", KEPT + "; passed through: 1 during graph capture"),
        ("runtime", "cross_context", "pool", REUSED),
        ("runtime", "copy_order", "copies", STAGED),
        ("per_thread", "copy_order", "copies", STAGED),
    ],
)
def test_through_a_static_runtime(build, scenario, name, said):
    account = account_of(name, program(build), scenario, others=",pool,plans,copies")
    assert re.fullmatch(said, account)


@pytest.mark.parametrize(
    ("scenario", "said"),
    [
        ("shapes", "12 of 18 plans reused"),
        ("threads", r"3[6-9] of 40 plans reused"),
        ("streams", "5 of 6 plans reused"),
        ("work_areas", "2 of 4 plans reused; passed through: 1 with unknown options"),
        ("replaced_area", "2 of 4 plans reused; passed through: 1 with unknown options"),
        ("options", "1 of 4 plans reused; passed through: 2 with unknown options"),
        ("twice", "1 of 3 plans reused"),
        ("reset", "1 of 3 plans reused"),
        ("no_context", "0 of 1 plan reused; passed through: 1 before their thread had a context"),
        ("shortage", "0 of 3 plans reused(; passed through: 1 while memory was short)?"),
    ],
)
def test_cufft(scenario, said):
    assert re.fullmatch(said, account_of("plans", program("cufft"), scenario))
    assert re.fullmatch(said, fixed("plans,pool", program("cufft"), scenario)[1]["plans"])


@pytest.mark.parametrize(
    ("scenario", "rounded", "full", "said"),
    [
        ("products", {"sgemm", "ex", "strided"}, {"dgemm"}, "4 calls .*: 1 that CUDA refused"),
        ("convolutions", {"forward", "backward"}, {"cramped"}, "2 calls .*: 1 with too small .*"),
    ],
)
def test_tensor_cores_round_only_what_they_can_take(scenario, rounded, full, said):
    def those(output, kind):
        return {line.split()[0] for line in output.splitlines() if line.endswith(kind)}

    assert those(start(program("tensors"), scenario).stdout, "full") == rounded | full
    output, accounts = fixed("tensor_cores", program("tensors"), scenario)
    assert (those(output, "rounded"), those(output, "full")) == (rounded, full)
    assert re.fullmatch(said, accounts["tensor_cores"])
