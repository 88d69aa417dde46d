"""Logs of one command are evidence on each other, if they are of one job on one machine."""

import json

import pytest
from helpers import DATA, compare, gpugap, show
from log_helpers import SAMPLES, edited, findings, said

LOGS = DATA / "logs" / "gromacs"
ON_HOST, ON_GPU, UNPINNED = (
    (LOGS / f"{name}.log").read_text() for name in ("bonded-on-host", "bonded-on-gpu", "unpinned")
)
SLOWER = [("Total 12.504", "Total 30.000")]
BONDED = ("short-ranged interactions", "short-ranged and most bonded interactions")


@pytest.fixture
def save(tmp_path):
    def save_all(*texts):
        paths = [tmp_path / f"{number}.log" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return paths

    return save_all


def remedy_of_first(paths):
    return findings(show(*paths)[0])["host_fallback"]["remedy"]


def test_a_log_with_the_advised_setting_is_the_measured_saving(save):
    remedy = remedy_of_first(save(ON_HOST, ON_GPU))
    assert (remedy["basis"], remedy["run"]) == ("measured", "1.log")
    assert remedy["saves_s"] == pytest.approx(23.5 - 12.504)
    longer = edited(ON_GPU, ("Force 1 8 10000", "Force 1 8 20000"))
    assert remedy_of_first(save(ON_HOST, longer))["saves_s"] == pytest.approx(23.5 - 12.504 / 2)


def test_of_repeats_the_median_counts(save):
    repeats = [edited(ON_GPU, ("Total 12.504", f"Total {s}.000")) for s in (10, 20, 14)]
    assert remedy_of_first(save(ON_HOST, *repeats))["saves_s"] == 9.5


@pytest.mark.parametrize(
    "change",
    [
        ("120000 Atoms", "60000 Atoms"),
        ("rcoulomb = 1.2", "rcoulomb = 0.9"),
        ("A100-SXM4-40GB", "H100"),
        ("2024.3", "2025.1"),
        ("1 8", "1 32"),
    ],
)
def test_other_work_or_other_hardware_proves_nothing(change, save):
    for twin in edited(ON_GPU, change), edited(ON_GPU, change, *SLOWER):
        remedy = remedy_of_first(save(ON_HOST, twin))
        assert (remedy["basis"], remedy["settings"]) == ("estimated", {"-bonded": "gpu"})


def test_what_a_log_shows_to_be_slower_is_not_advised(save):
    paths = save(ON_HOST, edited(ON_GPU, *SLOWER))
    assert show(*paths)[0]["findings"] == []
    assert not said(compare(*paths)[0]["warnings"], "not at its best")


def test_only_the_part_that_was_slower_is_left_out(save):
    assert set(remedy_of_first(save(UNPINNED))["settings"]) == {"-bonded", "-update"}
    slower = edited(UNPINNED, BONDED, ("Total 16.300", "Total 18.000"))
    remedy = remedy_of_first(save(UNPINNED, slower))
    assert remedy["settings"] == {"-update": "gpu"} and "1.log tries" in remedy["text"]


def test_the_saving_and_the_command_are_the_twins_own():
    (verdict,) = compare(LOGS / "5-ranks.log", LOGS / "32-ranks.log")
    assert verdict["findings"][0]["remedy"]["saves_s"] == pytest.approx(46.7 - 10.5)
    assert verdict["diagnosis"]["command"] == "gmx mdrun -ntmpi 5 -ntomp 7 -npme 1 -gpu_id 0"
    (verdict,) = compare(LOGS / "one-gpu.log", LOGS / "two-gpus-staged.log")
    assert list(findings(verdict)) == ["exchange_bound", "load_imbalance"]
    assert verdict["findings"][0]["remedy"]["settings"] == {"gpus": 1, "ranks": 1}
    assert "GMX_ENABLE_DIRECT_GPU_COMM=1" in verdict["diagnosis"]["action"]


def test_a_mixed_set_is_several_comparisons(save):
    other = [(LOGS / f"{name}.log").read_text() for name in ("5-ranks", "32-ranks")]
    paths = save(ON_GPU, other[0], SAMPLES["lammps"], ON_HOST, other[1], SAMPLES["cp2k"])

    def pairs(*words):
        return {(each["baseline"], each["candidate"]) for each in compare(*words)}

    assert pairs(*paths) == {("0.log", "3.log"), ("1.log", "4.log")}
    assert "5.log" in gpugap("compare", *paths).stdout.split("Not compared")[1]
    assert pairs(*paths[:2]) == {("0.log", "1.log")}
    assert pairs(paths[0], paths[1], paths[5], "--baseline", "1.log") == {
        ("1.log", "0.log"),
        ("1.log", "5.log"),
    }


@pytest.mark.parametrize(
    ("change", "series"), [(("A100", "A100"), 1), (("A100", "H100"), 0), (("2024.3", "2023.1"), 0)]
)
def test_a_scaling_series_is_of_one_machine_and_version(change, series, save):
    one, eight = ((LOGS / f"{name}.log").read_text() for name in ("one-gpu", "eight-gpus"))
    report = gpugap("compare", *save(one, edited(eight, change)), "--format", "json").stdout
    assert len(json.loads(report)["scaling"]) == series


def test_a_measured_remedy_is_not_mixed_with_untried_ones(save):
    staged = (LOGS / "two-gpus-staged.log").read_text()
    direct = ("There are:", "GPU direct communication will be used\nThere are:")
    diagnosis = show(*save(staged, edited(staged, direct, ("Total 122.830", "Total 90.000"))))[0][
        "diagnosis"
    ]
    assert diagnosis["saving"] == "Measured: saves 32.83 s."
    assert (
        diagnosis["command"]
        == "GMX_ENABLE_DIRECT_GPU_COMM=1 gmx mdrun -ntmpi 2 -npme 1 -update gpu"
    )


def test_host_work_that_the_cpu_run_pays_too_is_reported_of_a_run_that_wins(save):
    gpu = (LOGS / "much-searching.log").read_text()
    cpu = edited(gpu, ("8 GPUs selected", ""), ("GPU", "host"), ("Total 5.240", "Total 50.000"))
    (verdict,) = compare(*save(cpu, gpu))
    finding = findings(verdict)["host_fallback"]
    assert (finding["remedy"]["settings"], finding["lost_s"]) == ({"-nstlist": 300}, 0)


def test_a_warning_that_names_a_setting_is_held_to_the_other_logs(save):
    plain = (DATA / "logs" / "vasp" / "silent-gpu.OUTCAR").read_text()
    plain = edited(plain, ("8 cores, 6 groups", "48 cores, 1 groups"))
    grouped = edited(plain, ("48 cores, 1 groups", "8 cores, 6 groups"))

    def hints(*others):
        return [text for text in show(*save(plain, *others))[0]["remarks"] if "KPAR = 6" in text]

    assert len(hints()) == 1 and hints(edited(grouped, ("21.000", "30.000"))) == []
    assert said(hints(edited(grouped, ("21.000", "15.000"))), "1.log", "saves 6.00 s")


def test_the_headline_says_when_fewer_iterations_turn_the_verdict_round(save):
    def job(total, iterations):
        stamp = "total cpu time spent up to now is {}.0 secs\n"
        steps = "".join(f"iteration # {n}\n{stamp.format(n)}" for n in range(1, iterations + 1))
        clocks = "electrons : 30.00s CPU 30.00s WALL ( 1 calls)\n"
        clocks += f"PWSCF : {total}.00s CPU {total}.00s WALL"
        return f"Program PWSCF v.7.2 starts on\n{stamp.format(0)}{steps}{clocks}\n"

    text = " ".join(gpugap("compare", *save(job(50, 20), job(40, 8))).stdout.split())
    assert (
        "1.25x faster" in text
        and "8 iterations against 20, and per iteration it is 2.00x slower" in text
    )
