"""VASP: its launch lines, its flat profile, and the advice."""

import pytest
from helpers import DATA, by
from log_helpers import SAMPLES, compare_texts, edited, findings, read, said

PROFILE = (DATA / "logs/vasp/profile.OUTCAR").read_text()
SILENT = (DATA / "logs/vasp/silent-gpu.OUTCAR").read_text()
GPU = SAMPLES["vasp"]
CPU = edited(GPU, ("Offloading initialized ... 4 GPUs detected", ""))


def laid_out(ranks, kpar, ncore, kpoints, threads=1, hybrid="F"):
    return edited(
        CPU,
        ("4 mpi-ranks, with 8", f"{ranks} mpi-ranks, with {threads}"),
        ("2 cores, 2 groups", f"{ranks // kpar} cores, {kpar} groups"),
        ("NCORE= 1", f"NCORE= {ncore}"),
        ("NKPTS = 10", f"NKPTS = {kpoints}"),
        ("LHFCALC = T", f"LHFCALC = {hybrid}"),
    )


def test_the_flat_profile_shows_the_mpi():
    (finding,) = read(PROFILE)[0]["findings"]
    assert (finding["id"], finding["time_s"]) == ("exchange_bound", pytest.approx(12.1))
    assert said([finding["evidence"]], "58%", "2 atoms", "4 GPUs")
    assert finding["remedy"]["settings"] == {"KPAR": 4}
    one_kpoint = read(edited(PROFILE, ("NKPTS = 6", "NKPTS = 1")))[0]
    assert one_kpoint["findings"][0]["remedy"]["settings"] == {"ranks": 1, "gpus": 1}


def test_the_profile_is_not_added_to_the_timers_or_to_the_accumulative_one(tmp_path):
    table = PROFILE[PROFILE.index(" Flat") :]
    end = "-" * 60 + "\n summed up times 21.0000\n"
    whole = PROFILE + end + table.replace("Flat", "Accumulative").replace("9.4", "19.4")
    assert read(whole)[0]["routines"] == read(PROFILE)[0]["routines"]
    (verdict,) = compare_texts(tmp_path, PROFILE[: PROFILE.index(" PROFILE")], whole)
    assert {row["name"] for row in verdict["attribution"]} == {"POTLOK", "EDDAV", "other"}
    assert by("name", verdict["routines"])["m_sumb_d"]["lost_s"] is None
    (alone,) = read(table + end)
    assert (alone["wall_s"], list(findings(alone))) == (21, ["exchange_bound"])


@pytest.mark.parametrize(
    ("change", "nodes", "unsure"),
    [
        (("6.1.2", "6.1.2"), None, True),
        (("NCORE= 1", "NCORE= 4"), None, False),
        (("6.1.2", "6.4.2"), 1, False),
        (("6.1.2", "6.4.2"), 12, True),
    ],
)
def test_an_outcar_that_may_hide_its_gpus_says_so(change, nodes, unsure):
    launch = f"48 mpi-ranks, on {nodes} nodes" if nodes else "on 48 total cores"
    (run,) = read(edited(SILENT, change, ("on 48 total cores", launch)))
    assert (run["ranks"], run["cores"], run["nodes"]) == (48, 48, nodes)
    assert said(run["remarks"], "does not say whether a GPU was used") == unsure


def test_the_cuda_port_names_its_card_and_may_share_it():
    lines = "".join(
        f"Using device {n % 2} (rank {n}, local rank {n}) : Tesla K40m\n" for n in (1, 2)
    )
    (run,) = read(edited(SILENT, ("on 48 total cores", "48 mpi-ranks, on 1 nodes")) + lines)
    assert (run["gpus"], run["details"]["gpu"], run["findings"]) == (2, "Tesla K40m", [])


def test_ranks_that_share_gpus_become_threads():
    text = edited(
        GPU, ("4 mpi-ranks, with 8", "16 mpi-ranks, with 2"), ("2 cores, 2 groups", "16 cores, 1")
    )
    remedy = findings(read(text)[0])["gpu_oversubscribed"]["remedy"]
    assert remedy["settings"] == {"ranks": 4, "threads": 8, "KPAR": 4}


def test_a_solver_that_is_slower_on_the_gpu(tmp_path):
    cpu = edited(CPU, ("real time 28.0000", "real time 8.0000"), ("100.000", "60.000"))
    (finding,) = compare_texts(tmp_path, cpu, GPU)[0]["findings"]
    assert (finding["id"], finding["routine"], finding["lost_s"]) == ("slow_kernel", "EDDAV", 40)
    assert finding["remedy"]["settings"] == {"KPAR": 4}


@pytest.mark.parametrize(
    ("layout", "advised"),
    [
        ((128, 1, 4, 74), "KPAR = 8"),
        ((128, 8, 4, 74), None),
        ((128, 8, 4, 9), "KPAR = 2"),
        ((256, 1, 2, 1), "NCORE = 16"),
        ((256, 1, 8, 1), None),
        ((128, 1, 1, 1, 2), None),
        ((256, 1, 2, 1, 1, "T"), None),
    ],
)
def test_remarks_on_kpar_and_ncore(layout, advised):
    remarks = [each for each in read(laid_out(*layout))[0]["remarks"] if "faster" in each]
    assert len(remarks) == bool(advised) and (not advised or advised in remarks[0])


def test_a_build_by_intel_or_gnu_compilers_hides_no_openacc():
    assert read(CPU)[0]["gpus"] is None
    assert read(CPU.replace("LinuxNV", "LinuxIFC"))[0]["gpus"] == 0


@pytest.mark.parametrize(("version", "gpus"), [("6.4.2", 0), ("6.5.1", None), ("6.10.0", None)])
def test_versions_are_compared_as_numbers(version, gpus):
    text = edited(CPU, ("6.4.3", version), ("LinuxNV", "LinuxIFC"))
    assert read(text)[0]["gpus"] == gpus
