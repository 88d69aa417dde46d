"""The tracer's hooks leave to the loader what a name means, and survive any way out of a call."""

import sys

import pytest
from helpers import GPUGAP, start
from tracing import HOST, Trace, compile_c

SHARED = ["-shared", "-fPIC", "-O2"]


def linked(folder, name):
    return ["-L.", f"-l{name}", f"-Wl,-rpath,{folder}"]


def blas(folder, name, value):
    compile_c(folder, f"lib{name}.so", f"double ddot_(void) {{ return {value}; }}", *SHARED)
    return linked(folder, name)


@pytest.mark.parametrize(
    "flags", [["-Wl,-z,lazy"], ["-Wl,-z,now,-z,relro"], ["-fno-plt"], ["-fno-pie", "-no-pie"]]
)
def test_every_way_of_linking_is_counted(tmp_path, flags):
    text = """#include <stdio.h>
    double ddot_(void);
    double (*volatile table[])(void) = {ddot_};
    int main() { printf("%g %d", ddot_() + table[0]() + ddot_(), table[0] == ddot_); }"""
    program = compile_c(tmp_path, "app", text, *flags, *blas(tmp_path, "one", 1.5))
    trace = Trace(tmp_path, program)
    assert (trace.done.stdout, trace.calls("ddot")) == ("4.5 1", [3])


@pytest.mark.parametrize(
    ("attempt", "leave"),
    [
        ("try { work(); } catch (int) {}", "throw 1"),
        ("if (setjmp(back) == 0) work();", "longjmp(back, 1)"),
        ("if (__builtin_setjmp(raw) == 0) work();", "__builtin_longjmp(raw, 1)"),
    ],
    ids=["exception", "longjmp", "unseen jump"],
)
def test_leaving_a_call_from_its_error_handler(tmp_path, attempt, leave):
    library = "void xerbla_(void); int dscal_(int fail) { if (fail) xerbla_(); return 1; }"
    compile_c(tmp_path, "libone.so", library, *SHARED)
    text = f"""#include <csetjmp>
    #include <cstdio>
    #include <unistd.h>
    jmp_buf back;
    void* raw[5];
    extern "C" int dscal_(int);
    extern "C" void xerbla_() {{ {leave}; }}
    void work() {{ dscal_(1); }}
    int guarded() {{
      volatile char canary[4096] = {{}};
      int sum = dscal_(0);
      for (char byte : canary) sum += byte;
      return sum;
    }}
    int main() {{
      for (volatile int i = 0; i < 30; i = i + 1) {{ {attempt} }}
      {"dscal_(0);" if "builtin" in leave else "usleep(300000);"}
      for (int i = 0; i < 5; ++i) printf("%d", guarded());
    }}"""
    (tmp_path / "app.cpp").write_text(text)
    start("c++", "app.cpp", "-o", "app", *linked(tmp_path, "one"), cwd=tmp_path)
    trace = Trace(tmp_path, "./app")
    assert trace.done.stdout == "11111"
    assert trace.calls("dscal") == [36 if "builtin" in leave else 35]
    assert trace.rows["dscal"]["wall_s"] < 0.2


@pytest.mark.parametrize("when", ["RTLD_LAZY", "RTLD_NOW", "RTLD_LAZY | RTLD_DEEPBIND"])
def test_plug_ins_keep_their_own_blas_after_tail_calls_and_reloading(tmp_path, when):
    user = "double ddot_(void); double use(void) { return ddot_(); }"
    for name, value in ("one", 1), ("two", 2):
        compile_c(tmp_path, f"{name}.so", user, *SHARED, *blas(tmp_path, name, value))
    text = f"""#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    void* use(const char* name) {{
      void* plug_in = dlopen(name, {when});
      printf("%g ", ((double (*)(void))dlsym(plug_in, "use"))());
      return plug_in;
    }}
    int main() {{
      for (int i = 0; i < 3; ++i) {{ dlclose(use("one.so")); dlclose(use("two.so")); }}
      printf("%d ", dlopen("libone.so", RTLD_LAZY | RTLD_NOLOAD) != NULL);
      for (int i = 0; i < 2; ++i) {{ use("one.so"); use("two.so"); }}
    }}"""
    trace = Trace(tmp_path, compile_c(tmp_path, "app", text, "-ldl", "-Wl,-rpath,$ORIGIN"))
    assert trace.done.stdout == "1 2 " * 3 + "0 " + "1 2 " * 2
    assert trace.calls("ddot") == [10]


def test_probes_for_a_library_find_none(tmp_path):
    text = """#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    __attribute__((weak)) int MPI_Init(void*, void*);
    int main() { printf("%d %d", MPI_Init != NULL, dlsym(RTLD_DEFAULT, "dgemm_") != NULL); }"""
    assert Trace(tmp_path, compile_c(tmp_path, "app", text, "-ldl")).done.stdout == "0 0"
    script = "import ctypes; print(hasattr(ctypes.CDLL(None), 'MPI_Init'))"
    assert Trace(tmp_path, sys.executable, "-c", script, name="python").done.stdout == "False\n"


def test_a_function_that_no_library_has_fails_in_the_loader_s_words(tmp_path):
    text = "double ddot_(void); int main() { return ddot_(); }"
    program = compile_c(tmp_path, "app", text, "-Wl,-z,lazy", *blas(tmp_path, "one", 0))
    compile_c(tmp_path, "libone.so", "int other;", *SHARED)
    trace = Trace(tmp_path, program, status=127)
    assert trace.done.stderr.startswith(start(program, status=127).stderr)


def test_a_limit_on_the_size_of_files(tmp_path):
    command = [GPUGAP, "trace", "-o", "run.h5", "--", HOST, "products", 3]
    done = start("bash", "-c", 'ulimit -f 1000; exec "$@"', "bash", *command, cwd=tmp_path)
    assert "stored the trace" in done.stderr
