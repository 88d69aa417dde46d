"""Results files from an H200, so that the analysis meets real GPU figures on every machine."""

import json
import shutil

import h5py
import numpy as np
import pytest
from helpers import DATA, assert_adds_up, by, compare, finding_ids, gpugap, show

VDW = DATA / "v1-planewave_vdw-h200.h5"
CROSSOVER = DATA / "v1-fft_crossover-h200.h5"
AS_WRITTEN = DATA / "v1-fft_as_written-h200.h5"
SHARED_GPU = DATA / "v1-fft_shared_gpu-h200.h5"


def test_plain_h5py_reads_what_the_docs_describe():
    shown = show(VDW)
    with h5py.File(VDW) as file:
        assert file.attrs["format_version"] == 1
        assert "planewave" in file["job"].attrs["case"]
        assert [group.attrs["id"] for group in file["runs"].values()] == [
            run["id"] for run in shown
        ]
        cpu = file["runs/000000"]
        assert cpu.attrs["verified"]
        assert cpu.attrs["wall_s"] == np.median(cpu["samples_s"]) == shown[0]["wall_s"]
        assert list(cpu["parameters"].attrs["grid"]) == [120, 120, 120]
        names = list(cpu["routines/name"].asstr())
        table = cpu["by_rank/wall_s"][:]
        assert table.shape == (16, len(names))
        assert any((row == cpu["routines/wall_s"][:]).all() for row in table)
        assert len(set(cpu["ranks/cpus"].asstr())) == 16
        assert np.isnan(cpu["by_rank/gpu_s"]).all()
        assert "H200" in file["runs/000001/ranks/gpu_name"].asstr()[0]


def test_host_xc_loses_in_v_of_rho_and_the_port_wins():
    verdicts = by("candidate", compare(VDW))
    host_xc, ported = verdicts["gpu_host_xc"], verdicts["gpu"]
    assert (host_xc["outcome"], host_xc["matched"]) == ("slower", True)
    assert host_xc["attribution"][0]["name"] == "v_of_rho"
    assert set(finding_ids(host_xc)) == {"host_fallback", "too_few_host_cores"}
    assert {finding["remedy"]["basis"] for finding in host_xc["findings"]} == {"measured"}
    assert (ported["outcome"], ported["findings"]) == ("faster", [])
    assert "beyond today's pw.x" in gpugap("compare", VDW).stdout.replace("\n" + 13 * " ", " ")


def test_the_crossover_is_where_the_stored_times_cross():
    document = json.loads(gpugap("compare", CROSSOVER, "--format", "json").stdout)
    found = by("candidate", document["crossovers"])["gpu"]

    runs = show(CROSSOVER)

    def lead_over_scatter(grid):
        here = [run for run in runs if run["parameters"]["grid"] == grid]
        cpu = min((run for run in here if run["device"] == "cpu"), key=lambda run: run["wall_s"])
        gpu = by("name", here)["gpu"]
        deviations = [np.abs(np.array(run["samples_s"]) - run["wall_s"]) for run in (cpu, gpu)]
        scatter = 1.4826 * np.hypot(*map(np.median, deviations))
        return (cpu["wall_s"] - gpu["wall_s"]) / scatter

    larger = [
        run["parameters"]["grid"] for run in runs if run["parameters"]["grid"] >= found["wins_from"]
    ]
    assert lead_over_scatter(found["last_not_won"]) < 1 < min(map(lead_over_scatter, larger))
    text = gpugap("compare", CROSSOVER).stdout
    assert "gpu starts to win at grid " + "x".join(map(str, found["wins_from"])) in text


def test_a_first_port_gets_its_three_findings():
    (verdict,) = compare(AS_WRITTEN)
    findings = by("id", verdict["findings"])
    assert set(findings) == {"planning_in_loop", "host_device_traffic", "awkward_size"}
    assert [name for name, each in findings.items() if each["remedy"]["alters_answer"]] == [
        "awkward_size"
    ]


def test_ranks_sharing_a_gpu_are_exchange_bound():
    (verdict,) = compare(SHARED_GPU)
    assert finding_ids(verdict) == ["exchange_bound", "gpu_oversubscribed"]
    assert verdict["attribution"][0]["name"] == "exchange"


@pytest.mark.parametrize("file", sorted(DATA.glob("*.h5")), ids=lambda path: path.name)
def test_every_stored_file_opens_adds_up_and_fits_the_page(file):
    for verdict in compare(file):
        assert_adds_up(verdict["attribution"], verdict["gap_s"])
    piped = json.dumps(show("-", stdin=file.read_bytes()))
    assert piped.replace('"stdin"', json.dumps(str(file))) == json.dumps(show(file))
    for command in "show", "compare":
        assert max(map(len, gpugap(command, file).stdout.splitlines())) <= 100


def test_two_files_keep_their_remedies_apart(tmp_path):
    shutil.copy(VDW, tmp_path / "again.h5")
    runs = by("id", show(VDW, tmp_path / "again.h5"))
    assert len(runs) == 2 * len(show(VDW))
    assert runs["again.h5:gpu_host_xc+on_host=none"]["remedy_of"] == "again.h5:gpu_host_xc"


def test_other_files_are_refused_by_name(tmp_path):
    def refusal(edit):
        path = tmp_path / "edited.h5"
        path.write_bytes(VDW.read_bytes())
        with h5py.File(path, "r+") as file:
            edit(file)
        return gpugap("show", path, status=2).stderr

    def inflate(file):
        del file["runs/000000/samples_s"]
        file["runs/000000"].create_dataset("samples_s", (10**12,), "f8", chunks=(8,))

    assert "edited.h5: has format version 2" in refusal(
        lambda f: f.attrs.modify("format_version", 2)
    )
    assert "not a gpugap results file" in refusal(lambda file: file.attrs.pop("format_version"))
    assert "declares more values than the file holds" in refusal(inflate)
    assert "truncated" in gpugap("show", "-", stdin=VDW.read_bytes()[:9000], status=2).stderr


def test_what_a_later_release_adds_is_passed_over_with_a_note(tmp_path):
    later = shutil.copy(VDW, tmp_path / "later.h5")
    with h5py.File(later, "r+") as file:
        routines = file["runs/000000/routines"]
        kinds = list(routines["kind"].asstr())
        del routines["kind"]
        routines["kind"] = np.array(["network", *kinds[1:]], dtype=h5py.string_dtype())
        routines["energy_j"] = np.zeros(len(kinds))
        file["runs/000001"].attrs["source"] = "oracle"
        file["runs/000002"].attrs["device"] = "fpga"
    first, second, third, *_ = show(later)
    assert (first["wall_s"], first["routines"][0]["kind"]) == (show(VDW)[0]["wall_s"], "other")
    assert "the kind 'network', the column energy_j" in first["remarks"][0]
    assert "the source 'oracle'" in second["remarks"][0]
    assert (third["status"], "'fpga'" in third["reason"]) == ("incomplete", True)
