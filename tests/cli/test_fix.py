"""`gpugap fix` without a GPU: on the real FFTW, and on a driver made of host memory."""

import os
import re
import shutil
import signal
import sys

import pytest
from fixing import (
    COPIES,
    HOST_DRIVER,
    POOL,
    START,
    account_of,
    driver_flags,
    fixed,
    needs_two_cores,
    program,
    short_while_loading,
)
from helpers import GPUGAP, ROOT, gpugap, start
from tracing import compile_c, mpirun

NOTHING = "saw no call that it could change"


@pytest.mark.parametrize(
    ("scenario", "said"),
    [
        ("any", r"3[89]\d\d of 4000 plans reused"),
        ("threads", r"7\d\d of 800 plans reused"),
        ("afresh", "7 of 13 plans reused"),
        ("many", "1 of 200 plans reused"),
        ("fork", "2 of 3 plans reused"),
    ],
)
def test_fftw_gives_the_same_with_kept_plans(scenario, said):
    poison = {"MALLOC_PERTURB_": "165"}
    assert re.fullmatch(said, account_of("plans", program("fftw"), scenario, env=poison))


@pytest.mark.skipif(not shutil.which("gfortran"), reason="no Fortran compiler")
def test_fortran_plans_run_on_the_arrays_that_were_asked_for(tmp_path):
    source = ROOT / "tests/fix/fortran_program.f90"
    start("gfortran", source, "-o", "app", "-lfftw3", "-lfftw3f", cwd=tmp_path)
    output, said = fixed("plans", tmp_path / "app")
    sums = [16 * column for column in range(1, 11)]
    assert list(map(int, output.split())) == sums + [2 * each for each in sums]
    assert said == {"plans": "18 of 20 plans reused"}


def test_a_library_that_python_looks_up_is_seen():
    script = """
import ctypes as c
fftw = c.CDLL("libfftw3.so.3")
fftw.fftw_plan_r2r_1d.restype = c.c_void_p
rows = (c.c_double * 32)(*range(32))
for row in range(4):
    at = c.byref(rows, 64 * row)
    plan = c.c_void_p(fftw.fftw_plan_r2r_1d(8, at, at, 0, 64))
    fftw.fftw_execute(plan)
    fftw.fftw_destroy_plan(plan)
print(*rows[::8], hasattr(fftw, "cufftPlan1d"), hasattr(c.CDLL(None), "fftw_execute"))
"""
    output, said = fixed("plans", sys.executable, "-c", script)
    assert output.split() == ["28.0", "92.0", "156.0", "220.0", "False", "False"]
    assert said == {"plans": "3 of 4 plans reused"}


def test_a_copied_plan_outlives_its_original(tmp_path):
    """FFTW counts a plan's owners from 3.3.11 on. This library adds that to any release."""
    owners = """#define _GNU_SOURCE
#include <dlfcn.h>
static int copies;
void* fftw_copy_plan(void* plan) { ++copies; return plan; }
void fftw_destroy_plan(void* plan) {
  if (copies > 0) --copies; else ((void (*)(void*))dlsym(RTLD_NEXT, "fftw_destroy_plan"))(plan);
}"""
    main = """#include <fftw3.h>
fftw_plan fftw_copy_plan(fftw_plan);
double rows[3][8] = {{1}, {2}, {3}};
fftw_plan plan(int i) { return fftw_plan_r2r_1d(8, rows[i], rows[i], FFTW_R2HC, FFTW_ESTIMATE); }
int main() {
  fftw_destroy_plan(plan(0));
  fftw_plan original = plan(1), copy = fftw_copy_plan(original);
  fftw_destroy_plan(original);
  plan(2);
  fftw_execute(copy);
  printf("%g %g %g", rows[0][1], rows[1][1], rows[2][1]);
}"""
    compile_c(tmp_path, "libowners.so", owners, "-shared", "-fPIC")
    app = compile_c(tmp_path, "app", main, "./libowners.so", "-lfftw3")
    assert fixed("plans", app, cwd=tmp_path) == ("0 2 0", {"plans": "1 of 3 plans reused"})


RUNS_PLANS = """#define _GNU_SOURCE
#include <dlfcn.h>
#include <fftw3.h>
double rows[2][8] __attribute__((aligned(64))) = {{1}, {2}};
%s
int main() {
  void (*run)(fftw_plan) = %s;
  for (int i = 0; i < 4; ++i) {
    fftw_plan plan = fftw_plan_r2r_1d(8, rows[i & 1], rows[i & 1], FFTW_R2HC, FFTW_ESTIMATE);
    run(plan);
    fftw_destroy_plan(plan);
  }
  printf("%%g %%g", rows[0][0], rows[1][0]);
}"""
NEXT = 'dlsym(RTLD_NEXT, "fftw_execute")'


@pytest.mark.parametrize(
    ("definition", "function"),
    [
        ("", NEXT),
        (f"void fftw_execute(fftw_plan p) {{ ((void (*)(void*)){NEXT})(p); }}", "fftw_execute"),
        ("", 'dlsym(dlopen("./libbare.so", RTLD_NOW), "run")'),
    ],
    ids=["next", "own", "no_start_files"],
)
def test_a_plan_that_may_run_unseen_stays_with_its_arrays(tmp_path, definition, function):
    bare = "void fftw_execute(void*); void run(void* plan) { fftw_execute(plan); }"
    compile_c(tmp_path, "libbare.so", bare, "-shared", "-fPIC", "-nostartfiles")
    app = compile_c(tmp_path, "app", RUNS_PLANS % (definition, function), "-lfftw3")
    assert fixed("plans", app, cwd=tmp_path) == ("5 10", {"plans": "2 of 4 plans reused"})


def test_a_program_s_functions_that_are_named_like_cufft_s(tmp_path):
    cufft = """int lengths[9], handles;
int cufftCreate(int* plan) { *plan = ++handles; return 0; }
int cufftMakePlan1d(int p, int n, int t, int b, long* work) { lengths[p] = n; return *work = 0; }
int cufftSetStream(int plan, void* stream) { return 0; }
int cufftDestroy(int plan) { return lengths[plan] = 0; }
int cufftExecC2C(int plan, int* in, int* out, int sign) { *out = lengths[plan]; return 0; }"""
    own = """int cufftExecTwice(int count) { return 2 * count; }
int cufftLength(int plan) { int n; cufftExecC2C(plan, &n, &n, 1); return n; }
int cufft_free(int plan) { return cufftDestroy(plan); }"""
    main = f"""int main() {{ {START}
  for (int turn = 0, plan; turn < 3; ++turn) {{
    long work;
    cufftCreate(&plan);
    cufftMakePlan1d(plan, 64, 0x29, 1, &work);
    printf("%d %d ", cufftExecTwice(turn + 1), cufftLength(plan));
    cufft_free(plan);
  }}
}}"""
    flags = driver_flags()
    compile_c(tmp_path, "libcufft.so", cufft, "-shared", "-fPIC")
    compile_c(tmp_path, "libown.so", own, "-shared", "-fPIC", *flags, "./libcufft.so")
    app = compile_c(tmp_path, "app", main, *flags, "./libown.so", "./libcufft.so")
    done = fixed("plans", app, cwd=tmp_path, env=HOST_DRIVER)
    assert done == ("2 64 4 64 6 64 ", {"plans": "2 of 3 plans reused"})


def test_memory_comes_back_while_a_library_is_being_loaded(tmp_path):
    short_while_loading(tmp_path, env=HOST_DRIVER)


def test_dlsym_still_goes_by_its_caller(tmp_path):
    define = "int which(void) {{ return {}; }}"
    compile_c(tmp_path, "libsecond.so", define.format(2), "-shared", "-fPIC")
    first = """#define _GNU_SOURCE
#include <dlfcn.h>
int next(void) { return ((int (*)(void))dlsym(RTLD_NEXT, "which"))(); }
"""
    compile_c(tmp_path, "libfirst.so", first + define.format(1), "-shared", "-fPIC")
    main = '#include <stdio.h>\nint next(void); int main() { printf("%d", next()); }'
    links = ["-Wl,--no-as-needed", "./libfirst.so", "./libsecond.so"]
    assert fixed("plans", compile_c(tmp_path, "app", main, *links), cwd=tmp_path)[0] == "2"


@pytest.mark.parametrize("scenario", POOL)
def test_the_pool_on_a_host_driver(scenario):
    said = account_of("pool", program("driver"), scenario, env=HOST_DRIVER, others=",plans,copies")
    assert re.fullmatch(POOL[scenario], said)


def test_a_function_of_a_later_release_is_left_alone():
    said = account_of("pool", program("driver"), "later_release", env=HOST_DRIVER)
    assert said == "0 of 3 allocations reused a block"


@needs_two_cores
@pytest.mark.parametrize("scenario", COPIES)
def test_copies_on_a_host_driver(scenario):
    said = account_of("copies", program("driver"), scenario, env=HOST_DRIVER)
    assert re.fullmatch(COPIES[scenario], said)


def test_on_one_core_copies_are_left_to_the_driver():
    command = ["taskset", "-c", min(os.sched_getaffinity(0)), program("driver"), "copy_order"]
    said = account_of("copies", *command, env=HOST_DRIVER)
    assert said == "0 copies went through pinned buffers; passed through: 8 limited to one core"


def test_only_the_fixes_that_are_named_are_on():
    driver = program("driver")
    assert fixed("plans", driver, "threads", env=HOST_DRIVER)[1] == {"plans": NOTHING}
    assert fixed("pool", program("fftw"), "many")[1] == {"pool": NOTHING}


def test_the_program_keeps_its_arguments_streams_and_ending():
    script = 'cat; printf "[%s]" "$@"; exit 7'
    output, said = fixed(
        "plans", "sh", "-c", script, "sh", "[1,2]", "", "--", stdin=b"in", status=7
    )
    assert (output, said) == ("in[[1,2]][][--]", {"plans": NOTHING})
    gpugap("fix", "plans", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
    assert "cannot start ./none" in gpugap("fix", "plans", "--", "./none", status=127).stderr


def test_under_a_launcher_only_one_rank_speaks():
    done = start(*mpirun(2), GPUGAP, "fix", "plans", "--", program("fftw"), "many")
    assert done.stdout == "done\n" * 2
    assert done.stderr == "gpugap: plans, on rank 0: 1 of 200 plans reused\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            ["fix", "plan", "--", "true"],
            "no fix 'plan'; there are pool, plans, copies, tensor_cores",
        ),
        (["fix", "plans,", "--", "true"], "no fix ''"),
        (["fix", "--", "true", "x"], "put gpugap's options first"),
        (["fix", "plans", "--", GPUGAP, "trace", "-o", "t.h5", "--", "true"], "one inside the"),
        (["trace", "-o", "t.h5", "--", GPUGAP, "fix", "plans", "--", "true"], "one inside the"),
    ],
)
def test_what_is_refused(tmp_path, words, message):
    assert message in gpugap(*words, cwd=tmp_path, status=2).stderr
