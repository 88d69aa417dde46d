"""From a trace's calls of MPI and NCCL to cases of collectives."""

import pytest
import tomllib
from helpers import DATA, gpugap, needs_lmp, needs_tracer
from tracing import Trace, compile_c, compile_source

pytestmark = needs_tracer


def replayed(trace):
    folder = trace.file.parent
    done = gpugap("replay", trace.file, "-o", folder / "replay.toml")
    cases = [tomllib.loads(path.read_text()) for path in sorted(folder.glob("replay*.toml"))]
    return [each for each in cases if each["workload"] == "collective"], done.stderr


def work_of(cases):
    return {
        tuple(each["parameters"][key] for key in ("operation", "bytes", "ranks")) for each in cases
    }


def test_costly_calls_keep_their_sizes_and_their_ranks(tmp_path):
    trace = Trace(tmp_path, compile_source(tmp_path, "exchanges.c", compiler="mpicc"), ranks=3)
    assert trace.shapes("MPI_Allreduce")["bytes_up_to=8 ranks=3"] == 3
    cases, said = replayed(trace)
    assert work_of(cases) == {
        ("allreduce", 40000, 3),
        ("allgather", 1000, 2),
        ("halo", 2 * 5000, 3),
    }
    assert "left out MPI_Bcast" in said


@pytest.mark.parametrize(
    ("operation", "calls"),
    [
        ("allreduce", "ncclAllReduce(0, 0, 6000L, BFLOAT16, 0, &ranks, 0);"),
        ("allgather", "ncclAllGather(0, 0, 1500L, DOUBLE, &ranks, 0);"),
        ("alltoall", "ncclAlltoAll(0, 0, 1000L, FLOAT, &ranks, 0);"),
        ("alltoall", "for (int i = 0; i < 3; ++i) ncclSend(0, 1000L, FLOAT, i, &ranks, 0);"),
        ("halo", "for (int i = 1; i < 3; ++i) ncclSend(0, 1500L, FLOAT, i, &ranks, 0);"),
    ],
)
def test_nccl_s_calls_become_cases_by_nccl(tmp_path, operation, calls):
    names = ["AllReduce", "AllGather", "AlltoAll", "Send", "GroupEnd"]
    library = "".join(f"int nccl{name}() {{ return 0; }}" for name in names)
    library += "int ncclCommCount(int* comm, int* ranks) { *ranks = *comm; return 0; }"
    compile_c(tmp_path, "libfake.so", library, "-shared", "-fPIC")
    text = "".join(f"int nccl{name}();" for name in names) + "enum { FLOAT = 7, DOUBLE, BFLOAT16 };"
    text += f"int main() {{ int ranks = 3; {calls} return ncclGroupEnd(); }}"
    flags = ["-std=c17", "-L.", "-lfake", f"-Wl,-rpath,{tmp_path}"]
    cases, _ = replayed(Trace(tmp_path, compile_c(tmp_path, "app", text, *flags)))
    assert work_of(cases) == {(operation, 12000, 3)}
    assert cases[0]["variant"][1]["transport"] == "nccl"


@needs_lmp
def test_lammps_s_messages_make_a_case_that_runs(job, tmp_path):
    words = ["lmp", "-in", DATA / "salt.lmp", "-var", "steps", 10, "-log", "none"]
    trace = Trace(tmp_path, *words, ranks=2)
    sends = trace.children("MPI_Send")
    for row in sends.values():
        bound = row["details"]["bytes_up_to"]
        assert not row["calls"] or bound / 2 < row["details"]["bytes"] / row["calls"] <= bound
    assert sum(row["calls"] for row in sends.values()) > trace.rows["MPI_Send"]["calls"] / 2
    replayed(trace)
    text = next(
        text for path in tmp_path.glob("replay*") if '"collective"' in (text := path.read_text())
    )
    assert job.run(text, ranks=2)["cpu"]["verified"]
