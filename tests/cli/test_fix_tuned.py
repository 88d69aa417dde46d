"""How findings, `tune` and `gpugap fix` lead to one another."""

import shlex

import pytest
from helpers import BUILD, DATA, by, gpugap, show, start
from tracing import compile_c
from tuning import ALONE, tune

PLANNER = """#include <fftw3.h>
#include <stdlib.h>
fftw_complex rows[8][1009];
__attribute__((noinline)) void transform(fftw_complex* row) {
  fftw_plan plan = fftw_plan_dft_1d(1009, row, row, FFTW_FORWARD, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}
int main(int argc, char** argv) {
  for (int i = 0; i < 3000; ++i) {
    for (int j = 0; j < 1009; ++j) rows[i % 8][j][0] = rows[i % 8][j][1] = i + j;
    transform(rows[i % 8]);
  }
  printf("%.17g %d\\n", rows[3][5][0], argc > 1 && getenv("GPUGAP_FIXES"));
}"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job").mkdir()
    compile_c(tmp_path / "job", "app", PLANNER, "-lfftw3")
    return tmp_path / "job"


def test_tune_measures_the_fix_and_names_the_function_to_change(folder):
    written, tried = tune(folder, *ALONE, "./app")
    assert tried["verified"] is True
    remedy = by("id", written["findings"])["planning_in_loop"]["remedy"]
    assert (remedy["basis"], remedy["settings"]) == ("measured", {"fix_plans": True})
    assert remedy["saves_s"] == pytest.approx(written["wall_s"] - tried["wall_s"])
    line = written["diagnosis"]["command"]
    assert line == "OMP_NUM_THREADS=1 gpugap fix plans -- ./app"
    for text in remedy["text"], written["diagnosis"]["action"]:
        assert line in text
        assert "change the source, in transform. Create each plan once" in text
    pasted = start("sh", "-c", f"PATH={shlex.quote(str(BUILD / 'bin'))}; {line}", cwd=folder)
    assert pasted.stdout == start("./app", cwd=folder).stdout


def test_an_exact_fix_that_changes_the_answer_is_rejected(folder):
    written, tried = tune(folder, *ALONE, "./app", "tell")
    assert tried["status"] == "failed"
    remedy = written["findings"][0]["remedy"]
    assert remedy["basis"] == "estimated"
    assert "Create each plan once and reuse it. A trial with the plans fix was" in remedy["text"]


@pytest.mark.parametrize(
    ("name", "finding", "fix"),
    [
        ("smoothing", "allocation_in_loop", "pool"),
        ("spectra", "planning_in_loop", "plans"),
        ("seismograms", "planning_in_loop", "plans"),
        ("exposure", "pageable_memory", "copies"),
        ("convolution", "tensor_cores_unused", "tensor_cores"),
        ("perceptron", "tensor_cores_unused", "tensor_cores"),
    ],
)
def test_a_trace_points_to_its_fix(name, finding, fix):
    (run,) = show(DATA / "corpus" / f"{name}-gpu.h5.xz")
    assert by("id", run["findings"])[finding]["remedy"]["settings"][f"fix_{fix}"] is True
    assert f"gpugap fix {fix}" in run["diagnosis"]["action"]
    assert run["diagnosis"]["command"] == "gpugap tune -- " + run["details"]["command"]


def test_a_fix_that_alters_the_answer_is_shown_apart():
    file = DATA / "tensor_cores_tuned.h5.xz"
    written, *tries = show(file)
    (tried,) = [run for run in tries if run["alters_answer"]]
    assert tried["status"] == "ok"
    before, after = (float(run["details"]["printed_numbers"][0]) for run in (written, tried))
    assert tried["details"]["answer_change"] == pytest.approx(abs(after / before - 1))
    remedy = written["findings"][0]["remedy"]
    assert (remedy["basis"], remedy["alters_answer"]) == ("measured", True)
    apart, exact = gpugap("show", file).stdout.split("Not kept,")[1].split("For your job script")
    assert "gpugap fix tensor_cores --" in apart
    assert "gpugap fix" not in exact
