"""What the tests of `gpugap fix` share."""

import os

import pytest
from helpers import BUILD, GPUGAP, start
from tracing import PROGRAMS, compile_c

HOST_DRIVER = {"LD_LIBRARY_PATH": str(BUILD / "host_driver")}
needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")

# What each scenario of driver_program.cpp must make `pool` say.
POOL = {
    "threads": r"1[6-9]\d\d of 2000 allocations reused a block",
    "waits": "4 of 6 allocations reused a block",
    "mistakes": "1 of 4 allocations reused a block; passed through: 1 created by untracked calls",
    "flags": "1 of 3 allocations reused a block",
    "unseen": "0 of 2 allocations reused a block; passed through: 1 created by untracked calls",
    "looked_up": "2 of 3 allocations reused a block",
    "shortage": "1 of 3 allocations reused a block; passed through: 1 over the cache limit",
    "pages": "1 of 3 allocations reused a block",
    "at_exit": "1 of 3 allocations reused a block; passed through: 1 over the cache limit",
    "fork": "1 of 2 allocations reused a block",
    "neighbour": "0 of 2 allocations reused a block; passed through: 1 over the cache limit",
    "bound": "2 of 6 allocations reused a block; passed through: 2 over the cache limit",
    "ipc": "0 of 1 allocation reused a block; passed through: 1 for IPC or RDMA",
    "endings": "7 of 12 allocations reused a block",
    "contexts": "4 of 6 allocations reused a block",
    "capture": "2 of 3 allocations reused a block; passed through: 4 during graph capture",
}
COPIES = {
    "odd_copies": r"1\d copies went through pinned buffers; passed through: 1 of managed or other "
    r"memory, 1?\d before pinning would pay off",
    "copy_order": "5 copies went through pinned buffers; "
    "passed through: 3 before pinning would pay off",
}


def program(name):
    path = PROGRAMS / f"fixed_{name}"
    if not path.exists():
        pytest.skip(f"this build has no {path.name}")
    return path


def fixed(names, *command, **options):
    """Its output, and what each fix said."""
    done = start(GPUGAP, "fix", names, "--", *command, **options)
    said = [line.split(": ", 2) for line in done.stderr.splitlines() if line.startswith("gpugap")]
    return done.stdout, {name: account for _, name, account in said}


def account_of(name, *command, others="", **options):
    """The program must do the same as when it runs bare."""
    bare = start(*command, **options).stdout
    output, said = fixed(name + others, *command, **options)
    assert output == bare != ""
    return said[name]


START = "void* context; cuInit(0); cuDevicePrimaryCtxRetain(&context, 0); cuCtxSetCurrent(context);"


def driver_flags():
    """For a C program that calls the driver undeclared. By name, so the loader chooses which."""
    program("driver")
    return ["-std=gnu11", "-w", f"-L{BUILD}/host_driver", "-l:libcuda.so.1"]


def short_while_loading(folder, **options):
    """The thread that waits for the memory holds the loader's lock."""
    plugin = f"""__attribute__((constructor)) void load() {{ {START}
  long block, left, all;
  cuMemGetInfo_v2(&left, &all);
  cuMemAlloc_v2(&block, left / 5);
  cuMemFree_v2(block);
  printf("%d", cuMemAlloc_v2(&block, left / 10 * 9));
}}"""
    compile_c(folder, "plugin.so", plugin, "-shared", "-fPIC", *driver_flags())
    main = '#include <dlfcn.h>\nint main() { return !dlopen("./plugin.so", RTLD_NOW); }'
    done = fixed("pool", compile_c(folder, "app", main), cwd=folder, **options)
    assert done == ("0", {"pool": "0 of 2 allocations reused a block"}), done
