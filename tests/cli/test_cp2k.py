"""CP2K: the forms in which its timings come, where its timers run, and the advice."""

import re

import pytest
from helpers import DATA, SHARED, by, compare, gpugap, needs_shared, show
from log_helpers import SAMPLES, compare_texts, edited, findings, read, said

LOGS = {path.stem: path.read_text() for path in (DATA / "logs" / "cp2k").iterdir()}
WHOLE = SAMPLES["cp2k"]


def job(rows, *lines, flags="parallel offload_cuda", version="2026.2", layout=(4, 8), gpus=4):
    """100 s on one node. `rows` are self times, each of 10 calls."""
    head = [
        f"DBCSR| ACC: Number of devices/node {gpus}",
        f"CP2K| version string: CP2K version {version}",
        f"CP2K| cp2kflags: omp {flags[:11]}\nCP2K| {flags[11:]}\nCP2K| is freely available",
        f"GLOBAL| Total number of message passing processes {layout[0]}",
        "GLOBAL| Number of distributed systems (nodes) 1",
        f"GLOBAL| Number of threads for this process {layout[1]}",
        *lines,
        "SUBROUTINE CALLS ASD SELF TIME TOTAL TIME\nCP2K 1 1.0 0.000 0.000 100.000 100.000",
    ]
    table = [f"{name} 10 5.0" + f" {time:.3f}" * 4 for name, time in rows.items()]
    return "\n".join([*head, *table, "-" * 79, ""])


def remedy(text, finding="host_fallback"):
    return findings(read(text)[0])[finding]["remedy"]


def test_rows_without_a_heading_are_runs_with_a_warning():
    rows = LOGS["rows-only"]
    other = "".join(f"b.out: {row}\n" for row in rows.replace("94.000", "80.000").splitlines())
    runs = read(f"On a V100:\n{rows}...\nand on the host:\n{other}")
    assert [(run["program"], run["wall_s"], len(run["routines"])) for run in runs] == [
        ("CP2K", 94, 3),
        ("CP2K", 80, 3),
    ]
    assert said(runs[0]["remarks"], "only a part of its table, with 67%")


def test_rows_that_are_no_times_of_another_job_add_no_run():
    table = WHOLE[WHOLE.index(" SUBROUTINE") :]
    energy = table.replace("TIME", "ENER").replace("100.000", "900.000")
    echo = table.splitlines()[2]
    assert read(f"{WHOLE}{energy}{echo}\n") == read(WHOLE)


def test_a_table_that_is_cut_mixed_or_has_a_nan_says_so():
    table = WHOLE[WHOLE.index(" SUBROUTINE") :]
    assert not said(read(table)[0]["remarks"], "only a part")
    assert said(read(table[: table.index(" pw_gpu_fg")])[0]["remarks"], "only a part", "46%")
    (mixed,) = read("".join(2 * line for line in table.splitlines(keepends=True)))[:1]
    assert mixed["status"] == "incomplete" and "several jobs" in mixed["reason"]
    (run,) = read(edited(WHOLE, ("30.000 31.000 30.000 31.000", "NaN NaN 30.000 31.000")))
    assert by("name", run["routines"])["pw_gpu_fg"]["wall_s"] == 31


def test_each_column_of_the_diff_script_is_a_run():
    report = LOGS["diff-report"]
    cpu, gpu = read(report)
    assert [(run["device"], run["wall_s"]) for run in (cpu, gpu)] == [("cpu", 40), ("gpu", 90)]
    times = {row["name"]: row["wall_s"] for row in gpu["routines"]}
    assert times == {"mp_waitall_1": 12, "grid_collocate_task_list": 50, "pw_gpu_fg": 7}
    assert said(gpu["remarks"], "slowest rank") and gpu["note"] == "gpu.out"
    totals = read(report.replace("grid_collocate_task_list", "qs_energies"))[0]
    assert said(totals["remarks"], "total times")
    ragged = edited(report, ("20.000 50.000 150", "20.000")).encode()
    assert "has 1 time, but CP2K_Total has 2" in gpugap("show", "-", stdin=ragged, status=2).stderr


GRID = "grid_integrate_task_list"
STATISTICS = "LP KERNEL BACKEND COUNT PERCENT\n2 collocate ortho {} 9 90%\n0 integrate general CPU"


@pytest.mark.parametrize(
    ("timer", "lines", "build", "on_host"),
    [
        ("build_neighbor_lists_sab_vdw", [], {}, True),
        ("parallel_gemm_fm_cosma", [], {}, False),
        ("multiply_cannon_sync_h2d", [], {}, False),
        (GRID, [], {}, False),
        (GRID, [], {"flags": "offload_cuda no_offload_grid"}, True),
        (GRID, [], {"flags": "dbcsr_acc", "version": "9.1"}, True),
        (GRID, ["GLOBAL| Grid backend CPU"], {}, True),
        (GRID, [STATISTICS.format("CPU")], {}, True),
        (GRID, [STATISTICS.format("HIP")], {"flags": ""}, False),
        ("cp_fm_diag_elpa_base", [], {"version": "2024.1"}, True),
        ("cp_fm_diag_elpa_base", [], {"version": "2024.1", "flags": "elpa_nvidia_gpu"}, False),
        ("multiply_cannon_multrec", [], {}, False),
        ("integrate_four_center_bin", [], {}, True),
        (
            "integrate_four_center_bin",
            ["HFX_MEM_INFO| Number of sph. ERI's calculated: 0"],
            {"flags": "offload_cuda libGint"},
            False,
        ),
    ],
)
def test_where_a_timer_runs_follows_the_build_and_the_input(timer, lines, build, on_host):
    (run,) = read(job({timer: 40}, *lines, **build))
    assert list(findings(run)) == ["host_fallback"] * on_host


def test_the_functional_is_host_work_that_ranks_do_not_help():
    finding = findings(read(LOGS["functional-on-host"])[0])["host_fallback"]
    assert (finding["routine"], finding["time_s"]) == ("pbe_lda_eval", pytest.approx(22.003))
    assert finding["remedy"]["settings"] == {"threads": "more"}
    assert remedy(job({"pbe_lda_eval": 50}))["settings"] == {}


@pytest.mark.parametrize(
    ("further", "build", "settings"),
    [
        ({}, {}, {"ranks": 8, "threads": 4, "mps": True}),
        ({}, {"flags": "parallel offload_hip"}, {"ranks": 8, "threads": 4}),
        ({}, {"layout": (4, 72)}, {"ranks": 32, "threads": 9, "mps": True}),
        ({}, {"layout": (8, 4)}, {}),
        ({"mp_sum_d": 20}, {}, {}),
    ],
)
def test_host_work_gets_more_ranks_only_from_many_threads(further, build, settings):
    rows = {"qmmm_elec_gaussian_low_G": 50, **further}
    assert remedy(job(rows, **build))["settings"] == settings


INTEGRALS = """HFX_MEM_INFO| Number of sph. ERI's calculated: 4000
HFX_MEM_INFO| Number of sph. ERI's stored in-core: 1000
HFX_MEM_INFO| Number of sph. ERI's calculated on the fly: 3000
HFX_MEM_INFO| Total memory consumption ERI's RAM [MiB]: 2000"""
WITH_LIBGINT = {"flags": "offload_cuda libGint"}
POTENTIAL = "HFX_INFO| Interaction Potential: "


@pytest.mark.parametrize(
    ("lines", "build", "settings"),
    [
        ([], {}, {"HF/MEMORY/MAX_MEMORY": 2400}),
        (["MEMORY| MemTotal 8000000"], {}, {}),
        (["MEMORY| MemTotal 8000000", POTENTIAL + "COULOMB"], WITH_LIBGINT, {}),
        (
            ["MEMORY| MemTotal 8000000", POTENTIAL + "TRUNCATED"],
            WITH_LIBGINT,
            {"HF/HFX_LIBRARY": "libGint"},
        ),
    ],
)
def test_exact_exchange_is_stored_or_moved_where_it_can_be(lines, build, settings):
    text = job({"integrate_four_center_bin": 60}, INTEGRALS, *lines, **build)
    assert remedy(text)["settings"] == settings


def test_an_eigensolver_is_advised_only_if_it_is_built_in_and_not_in_use():
    def advised(used, flags):
        line = f"GLOBAL| Diagonalization library {used}"
        return remedy(job({"cp_fm_syevd_base": 50}, line, flags=flags, layout=(16, 2)))["settings"]

    assert advised("ScaLAPACK", "offload_cuda dlaf") == {"GLOBAL/PREFERRED_DIAG_LIBRARY": "DLAF"}
    assert advised("DLAF", "offload_cuda dlaf") == advised("ScaLAPACK", "offload_cuda") == {}


def test_much_mpi_gets_fewer_ranks_while_threads_are_few():
    finding = findings(read(LOGS["much-mpi"])[0])["exchange_bound"]
    assert finding["time_s"] == 2376
    assert finding["remedy"]["settings"] == {"ranks": 81, "threads": 4}  # Still a square.
    for layout, gpus, settings in [
        ((32, 1), 0, {"ranks": 16, "threads": 2}),
        ((32, 8), 0, {}),
        ((4, 2), 4, {}),
    ]:
        text = job({"mp_waitall_1": 40}, layout=layout, gpus=gpus)
        assert remedy(text, "exchange_bound")["settings"] == settings


def test_many_ranks_of_one_thread_get_a_remark_short_of_a_finding():
    many, few = (read(job({"mp_sum_d": 15}, layout=(n, 1), gpus=0))[0] for n in (128, 32))
    assert said(many["remarks"], "64 ranks of 2 threads") and not said(few["remarks"], "faster")


def test_a_grid_that_is_slower_on_the_gpu_goes_back_to_the_host(tmp_path):
    cpu, gpu = LOGS["grid-cpu"], LOGS["grid-gpu"]
    (finding,) = compare_texts(tmp_path, cpu, gpu)[0]["findings"]
    assert (finding["id"], finding["lost_s"]) == ("slow_kernel", pytest.approx(54.6))
    assert said([finding["evidence"]], "fp64", "time-slice")
    assert finding["remedy"]["settings"] == {"GLOBAL/GRID/BACKEND": "CPU"}

    (verdict,) = compare_texts(tmp_path, cpu, gpu.replace("2024.3", "2023.1"))
    assert '"BACKEND REF"' in verdict["findings"][0]["remedy"]["text"]
    (verdict,) = compare_texts(tmp_path, edited(cpu, ("processes 4", "processes 64")), gpu)
    assert verdict["findings"][0]["remedy"]["settings"] == {"mps": True}


@needs_shared
def test_real_logs_name_their_hardware_and_amd_gets_no_mps():
    cpu, cuda, hip = (SHARED / f"logs/cp2k/mqae-{n}.log" for n in ("cpu", "gpu", "gpu-hip"))
    runs = show(cpu, cuda, hip)
    assert [run["details"].get("gpu_vendor") for run in runs] == [None, "NVIDIA", "AMD"]
    assert "E5-2695 v4" in runs[0]["details"]["cpu"]
    assert "MPS" not in str(runs[2]["findings"]) and "MPS" in str(compare(cpu, cuda))


def test_threads_are_advised_with_the_build_that_has_them():
    text = (DATA / "logs" / "cp2k" / "much-mpi.out").read_text()
    for flags, needs_another in ("libint fftw3 parallel", True), ("omp libint parallel", False):
        (run,) = read(
            edited(text, ("GLOBAL| Run type", f"CP2K| cp2kflags: {flags}\nGLOBAL| Run type"))
        )
        assert ("cp2k.psmp" in run["diagnosis"]["action"]) == needs_another


def test_a_table_whose_total_is_unreadable_is_incomplete():
    text = job({"dbcsr_multiply_generic": 50}, layout=(324, 1), gpus=0)
    (run,) = read(edited(text, ("CP2K 1 1.0 0.000", "CP2K 1 1.0 0n000")))
    assert (run["wall_s"], run["findings"]) == (None, [])


def test_logs_that_print_no_cell_are_matched_only_under_one_name(tmp_path):
    def named(project):
        text = re.sub(".*CELL\\| Volume.*", "", SAMPLES["cp2k"])
        return text.replace(" GLOBAL|", f" GLOBAL| Project name   {project}\n GLOBAL|", 1)

    assert compare_texts(tmp_path, named("dye"), named("dye"))[0]["matched"] is True
    (verdict,) = compare_texts(tmp_path, named("dye"), named("dye-large"))
    assert verdict["matched"] is None and said(verdict["warnings"], "dye-large against dye")
