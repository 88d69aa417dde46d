"""TinyProfiler's tables, and the advice for AMReX's applications."""

import re

import pytest
from helpers import by
from log_helpers import SAMPLES, compare_texts, edited, findings, read, said

LOG = SAMPLES["amrex"]
HEAD, REPORT = re.split("(?=TinyProfiler)", LOG)
TABLES = re.findall(r"(?s)Name +NCalls.*?%\n-+\n.*?-\n", LOG)
AWARE = ("[The Pinned Arena]", "[The Comms Arena]")
FEW_BOXES = ("512 grids", "8 grids"), ("32 x 32 x 32", "128 x 128 x 128")
UNEVEN = ("38 40 42", "18 40 62")


def run_of(*changes, text=LOG):
    (run,) = read(edited(text, *changes))
    return run


def remedy(finding, *changes):
    return findings(run_of(*changes))[finding]["remedy"]["text"]


def test_rows_are_the_main_tables_exclusive_means():
    run = run_of()
    rows = by("name", run["routines"])
    assert [row["wall_s"] for row in rows.values() if row["role"] == "step"] == [
        40,
        25,
        15,
        10,
        5,
        4,
    ]
    assert rows["FillBoundary_finish()"]["calls"] == 2400
    assert rows["main()"]["details"] == {
        "min_s": 4, "max_s": 4, "inclusive_s": 99.9, "inclusive_max_s": 100
    }  # fmt: skip
    assert run["parameters"]["steps"] == 100


@pytest.mark.parametrize(
    ("banner", "gpus", "vendor"),
    [
        ("CUDA initialized with 1 GPU per MPI rank; 4 GPU(s) used in total", 4, "NVIDIA"),
        ("CUDA initialized with 2 GPU(s) and 4 ranks.", 2, "NVIDIA"),
        ("HIP initialized with 1 GPU per MPI rank", None, "AMD"),
        ("SYCL initialized with 1 device.", 1, "Intel"),
    ],
)
def test_each_banner_counts_the_gpus(banner, gpus, vendor):
    run = run_of(("CUDA initialized with 4 devices.", banner))
    assert (run["gpus"], run["details"]["gpu_vendor"]) == (gpus, vendor)
    assert said(run["remarks"], "which time-slice") == (gpus in (1, 2))


def test_amr_winds_banner_may_come_before_or_after_amrexs():
    title = "AMR-Wind version :: v3.4.0\n"
    text = LOG.replace("WarpX (24.10)\n", "@").replace("WarpX::", "amr-wind::")
    runs = read(title + text.replace("@", "") + text.replace("@", title))
    assert [(run["program"], run["version"], run["gpus"]) for run in runs] == [
        ("AMR-Wind", "v3.4.0", 4)
    ] * 2
    assert said(runs[0]["remarks"], "device_synchronize_around_region = 1")
    assert run_of()["remarks"] == []


def test_quoted_tables_get_their_total_from_the_percentages():
    rows = "".join(TABLES[0].splitlines(keepends=True)[2:5])
    for text, role in ((TABLES[0], "step"), (TABLES[1], "total"), (rows, "total")):
        run = run_of(text=text)
        assert (run["wall_s"], {row["role"] for row in run["routines"]}) == (100, {role})
        assert findings(run)["exchange_bound"]["time_s"] == 40
    assert len(read(TABLES[0] * 2)) == 2
    assert [run["wall_s"] for run in read(rows + "A::b() 1 5 5 5 10.00%\n")] == [100, 50]


def test_a_report_in_the_middle_of_a_job_is_not_its_total():
    early = REPORT.split("BEGIN")[0].replace("99.8 ... 99.9 ... 100", "1.5...1.5...1.5")
    text = LOG.replace("STEP 100 ends", early + "STEP 100 ends")
    assert read(text) == read(LOG)
    assert run_of(text=text[: text.rindex("TinyProfiler")])["status"] == "incomplete"


def test_a_build_without_the_profiler_has_the_applications_total():
    run = run_of(("STEP 1 ends", "..."), text=HEAD + "Total Time : 99.5\n")
    assert (run["wall_s"], run["parameters"].get("steps")) == (99.5, None)
    assert "TINY_PROFILE" in run_of(text=HEAD + "AMReX (24.10) finalized\n")["reason"]


def test_a_time_that_is_no_number_is_warned_of():
    (run,) = read(edited(LOG, ("20 25 30", "nan nan nan")))
    assert said(run["remarks"], "nan nan nan")


def test_only_the_steps_are_scaled(tmp_path):
    longer = edited(LOG, ("step 100", "step 200"), ("99.8 ... 99.9 ... 100", "195 ... 195 ... 195"))
    assert compare_texts(tmp_path, LOG, longer)[0]["ratio"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("changes", "wanted", "unwanted"),
    [
        ((), ["amr.max_grid_size = 128", "Set amrex.use_gpu_aware_mpi = 1"], "ranks"),
        ((AWARE,), ["amr.max_grid_size = 128"], "aware"),
        ((AWARE, *FEW_BOXES), ["2 ranks on 2 GPUs"], "max_grid_size"),
        ((("(24.10)", "(22.10)"), *FEW_BOXES), ["Unless it is on already"], "max_grid_size"),
        ((("4 devices", "2 devices"),), ["Run 2 ranks, one for each GPU"], "aware"),
        ((("512 grids", "2 grids"),), ["Run 2 ranks: a rank without a box"], "aware"),
    ],
)
def test_advice_on_exchange_follows_the_log(changes, wanted, unwanted):
    text = remedy("exchange_bound", *changes).split("Otherwise")[0]
    assert said([text], *wanted) and unwanted not in text


def test_uneven_particles_call_for_load_balancing_unless_it_is_on():
    text = remedy("load_imbalance", UNEVEN, *FEW_BOXES)
    assert said([text], "algo.load_balance_intervals = 100", "amr.max_grid_size = 64")
    assert "intervals" in remedy("exchange_bound", UNEVEN)
    assert "intervals" not in remedy("load_imbalance", UNEVEN, ("main()", "WarpX::LoadBalance()"))


def test_short_calls_on_a_large_grid_of_few_boxes_are_no_finding():
    short = ("Evolve() 100", "Evolve() 900000")
    assert "amr.max_grid_size = 128" in remedy("small_calls", short)
    assert "small_calls" not in findings(run_of(short, *FEW_BOXES))


def test_costly_output_gets_an_interval():
    # A write takes 2 s, and 48 steps of 0.8 s take 19 times as long.
    assert said(run_of(("9 10 11", "19 20 21"))["remarks"], "20%", "intervals = 48")
