"""What sites differ in, through the real Slurm: nested jobs, failures, versions, shared nodes."""

import json
import re
import shutil

import pytest
from helpers import BUILD, FAKE_NVML, GPUGAP, ROOT, by, needs_tracer, show
from slurm import FFT, SCRIPTS, WITH_FAKE_GPUS
from tracing import HOST

STUDY = ["case.toml", "--cpu-partition", "cpus", "--gpu-partition", "gpus", "--ranks-per-node", 2]
# As if the job had counted them, so that it is not told its tasks.
TWO_CORES = "mpi = 'pmix'\nsetup = ['CORES_PER_NODE=2']\n"
BOUND = ["srun", "--mpi=pmix", "-N1", "-n2", "--gpus-per-task=1", WITH_FAKE_GPUS]
CUDA_AWARE = FAKE_NVML | {
    "LD_PRELOAD": BUILD / "cuda_aware_mpi" / "libcuda_aware_mpi.so.1",
    "OMP_NUM_THREADS": 1,
}
# The test cluster has no cgroups, so the fake NVML hides the GPUs that they would.
CONFINED = CUDA_AWARE | {"FAKE_NVML_CONFINED": 1}


def jobs_in(text):
    return re.findall(r"Submitted batch job (\d+)", text)


def ranks_in(slurm, pattern):
    return [show(path)[0]["ranks"] for path in sorted(slurm.folder.glob(pattern))]


def on_path(slurm, name, text):
    """The environment in which this script is found under that name."""
    folder = slurm.folder / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    (folder / name).chmod(0o755)
    return {"PATH": f"{folder}:{slurm.env['PATH']}"}


def with_mps(slurm):
    text = (ROOT / "tests" / "slurm" / "fake_mps_control.sh").read_text()
    return on_path(slurm, "nvidia-cuda-mps-control", text)


def posing_as(slurm, version):
    script = f'[ "$1" = --version ] && exec echo slurm {version}\nexec {shutil.which("srun")} "$@"'
    return on_path(slurm, "srun", "#!/bin/sh\n" + script)


@pytest.mark.parametrize("memory", ["", "[gpu]\nsbatch = ['--mem=500']"], ids=["tasks", "memory"])
def test_a_study_that_is_itself_submitted_has_all_its_ranks(slurm, memory):
    (slurm.folder / "site.toml").write_text(TWO_CORES + memory)
    words = ["case.toml", "--cpu-nodes", "1,2", "--no-require-gpu", "--site", "site.toml"]
    slurm.call(GPUGAP, "job", *words, "-o", "study.sh")
    outer = slurm.submit("--mem-per-cpu=100", "study.sh")
    for job in jobs_in(slurm.finish(outer)):
        slurm.finish(job)
    assert ranks_in(slurm, "*-cpu-*.h5") == [2, 4]


@pytest.mark.parametrize("start", ["salloc", "srun"])
def test_a_job_submitted_inside_an_allocation_takes_nothing_from_it(slurm, start):
    outer = [start, "--ntasks=1", "--ntasks-per-node=1", "--mem-per-cpu=100", "--gpus-per-task=1"]
    (slurm.folder / "site.toml").write_text(TWO_CORES + "sbatch = ['--mem=500']")
    words = ["case.toml", "--only", "cpu", "--nodes", 2, "--site", "site.toml", "--submit"]
    (job,) = jobs_in(slurm.call(*outer, GPUGAP, "job", *words).stdout)
    slurm.finish(job)
    assert ranks_in(slurm, "*.h5") == [4]


def test_a_script_submitted_by_hand_inside_an_allocation_has_all_its_ranks(slurm):
    words = ["--parsable", "--cpus-per-task=1", SCRIPTS / "cpu.sbatch", "case.toml"]
    (slurm.folder / "site.toml").write_text("mpi = 'pmix'\ncores_per_node = 2")
    env = {"GPUGAP": GPUGAP, "GPUGAP_SITE": "site.toml"}
    job = slurm.call("salloc", "-n1", "sbatch", *words, env=env).stdout.strip()
    slurm.finish(job)
    assert ranks_in(slurm, "*.h5") == [2]


def test_a_study_whose_gpu_job_fails_names_it_and_fails(slurm):
    blind = "mpi = 'pmix'\n[gpu]\nsetup = ['exit 1']"
    (slurm.folder / "site.toml").write_text(blind)
    words = [*STUDY, "--cpu-nodes", "1,2", "--site", "site.toml", "--submit"]
    *_, gpu, verdict = jobs_in(slurm.call(GPUGAP, "job", *words).stdout)
    log = slurm.finish(verdict, status=1)
    assert re.match(rf"gpugap: job {gpu} \(case-\d+-gpu-n1.h5\) left no results", log)
    assert "verdict on the study is incomplete" in log.splitlines()[-1]


def test_a_verdict_fails_if_a_variant_or_a_task_of_an_array_did(slurm):
    gpu = ["--ntasks-per-node=1", SCRIPTS / "gpu.sbatch", "case.toml"]
    wrong = slurm.submit(*gpu, program=WITH_FAKE_GPUS, env={"FAKE_GPU_FAULT": "nan"})
    first_only = '[ "$SLURM_ARRAY_TASK_ID" = 1 ] || exit 1'
    (slurm.folder / "site.toml").write_text(f"mpi = 'pmix'\nsetup = [{json.dumps(first_only)}]")
    array = slurm.submit(
        "--array=1,2", *gpu, program=WITH_FAKE_GPUS, env={"GPUGAP_SITE": "site.toml"}
    )
    for job, reason in (wrong, "gpu failed"), (array, "only 1 of the 2 tasks"):
        verdict = slurm.submit(f"--dependency=afterany:{job}", SCRIPTS / "verdict.sbatch")
        assert reason in slurm.finish(verdict, status=3)


def test_doctor_calls_allotted_gpus_without_a_driver_a_problem(slurm):
    if shutil.which("nvidia-smi"):
        pytest.skip("this machine has a driver")
    doctor = ["srun", "--mpi=pmix", "-n1"]
    words = [GPUGAP, "doctor", "--format=json"]
    (problem,) = json.loads(slurm.call(*doctor, "--gres=gpu:1", *words).stdout)["findings"]
    assert (problem["id"], problem["severity"]) == ("gpu_unusable", "problem")
    slurm.call(*doctor, "--gres=gpu:1", *words, "--fail-on-problem", status=3)
    slurm.call(*doctor, *words, "--fail-on-problem")


def test_device_pointers_go_to_mpi_only_where_ranks_reach_each_others_gpus(slurm):
    def exchanges(env):
        slurm.call(*BOUND, "run", "case.toml", "--force", env=env)
        return show(slurm.folder / "case.h5")

    sweep = "device = 'gpu'\n[sweep]\nexchange = ['auto', 'device']"
    (slurm.folder / "case.toml").write_text(FFT + sweep)
    auto, device = exchanges(CONFINED)
    assert (auto["verified"], auto["parameters"]["exchange"]) == (True, "alltoall")
    assert (device["status"], "allow-task-sharing" in device["reason"]) == ("skipped", True)
    for env in CUDA_AWARE, CONFINED | {"OMPI_MCA_btl_smcuda_use_cuda_ipc": 0}:
        for run in exchanges(env | {"FAKE_GPU_OPEN_TO_MPI": 1}):
            assert (run["verified"], run["parameters"]["exchange"]) == (True, "device")


def test_doctor_sees_hidden_peers_and_never_advises_them(slurm):
    def findings(*launch, env):
        done = slurm.call(*launch, "doctor", "--format=json", env=env)
        return by("id", json.loads(done.stdout)["findings"])

    hidden = findings(*BOUND, env=CONFINED)["gpu_peers_hidden"]
    assert (hidden["severity"], "allow-task-sharing" in hidden["advice"]) == ("problem", True)
    assert "gpu_peers_hidden" not in findings(*BOUND, env=CUDA_AWARE)
    unbound = findings(
        "srun", "--mpi=pmix", "-N1", "-n2", "--gres=gpu:2", WITH_FAKE_GPUS, env=CONFINED
    )
    assert "gpu_peers_hidden" not in unbound
    assert "allow-task-sharing" in unbound["gpus_not_bound"]["advice"]


def test_mps_is_refused_by_name_on_an_older_slurm(slurm):
    env = with_mps(slurm) | posing_as(slurm, "21.08.8")
    refusal = "MPS needs Slurm 22.05 or later, and this is Slurm 21.08.8"
    job = slurm.submit(SCRIPTS / "mps.sbatch", "case.toml", program=WITH_FAKE_GPUS, env=env)
    assert refusal in slurm.finish(job, status=1)
    words = ["case.toml", "--mps", "--submit"]
    assert refusal in slurm.call(GPUGAP, "job", *words, env=env, status=1).stderr


def test_gpus_are_not_miscounted_on_an_older_slurm(slurm):
    old = "mpi = 'pmix'\nsetup = ['unset SLURM_GPUS_ON_NODE']\n"
    env = posing_as(slurm, "20.11.9") | {"GPUGAP_SITE": "site.toml"}
    words = [SCRIPTS / "multi_gpu.sbatch", "case.toml", "--side", "gpu"]
    (slurm.folder / "site.toml").write_text(old)
    job = slurm.submit(*words, program=WITH_FAKE_GPUS, env=env)
    assert "needs Slurm 21.08 or later, and this is Slurm 20.11.9" in slurm.finish(job, status=1)
    (slurm.folder / "site.toml").write_text(old + "gpus_per_node = 2")
    slurm.finish(slurm.submit(*words, program=WITH_FAKE_GPUS, env=env))
    assert ranks_in(slurm, "*.h5") == [2]


def test_a_good_mps_job_ends_with_no_step_left_to_cancel(slurm):
    # The daemon's step looks at its folder once a second. Slower, it cannot end in time by luck.
    on_path(
        slurm, "sleep", f'#!/bin/sh\n[ "$1" = 1 ] && set -- 4\nexec {shutil.which("sleep")} "$@"'
    )
    words = ["--ntasks-per-node=2", SCRIPTS / "mps.sbatch", "case.toml", "--side", "gpu"]
    log = slurm.finish(slurm.submit(*words, program=WITH_FAKE_GPUS, env=with_mps(slurm)))
    assert "the fake MPS quits" in log
    assert not re.search("CANCELLED|error|did not start", log), log


def test_a_shared_job_leaves_the_rest_of_its_node_free(slurm):
    (slurm.folder / "site.toml").write_text("mpi = 'pmix'\ncores_per_node = 4\ngpus_per_node = 2")
    words = ["case.toml", "--site", "site.toml", "--shared", "--no-require-gpu", "--submit"]
    options = ["--sbatch=--mem=300", "--sbatch", "--comment=a test"]
    (job,) = jobs_in(slurm.call(GPUGAP, "job", *words, *options).stdout)
    slurm.finish(job)
    for wanted in "NumCPUs=2 ", "MinMemoryNode=300M", "Comment=a test", "OverSubscribe=OK":
        assert wanted in slurm.describe(job)
    assert ranks_in(slurm, "*.h5") == [2]


@needs_tracer
def test_a_program_from_the_sites_set_up_is_traced_on_each_side_in_turn(slurm):
    on_path(slurm, "serial", '#!/bin/sh\necho "$1 sees <$CUDA_VISIBLE_DEVICES>"')
    (slurm.folder / "bin" / "app").symlink_to(HOST)
    site = "mpi = 'pmix'\ncores_per_node = 4\nsetup = ['PATH=$PWD/bin:$PATH']"
    (slurm.folder / "site.toml").write_text(site)
    words = ["--site", "site.toml", "--nodes", 2, "--gpus-per-node", 2, "--submit"]
    sides = ["--cpu-command", "serial 'the baseline'", "--", "app", "ranks"]
    (job,) = jobs_in(slurm.call(GPUGAP, "job", *words, *sides).stdout)
    log = slurm.finish(job)
    assert re.findall(".* sees .*", log) == ["the baseline sees <>"]
    assert re.search(f"app-{job}-.pu .* app-{job}-.pu", log), log
    assert log.count("the GPU side gave no work to a GPU") == 1
    cpu, gpu = show(*sorted(slurm.folder.glob("*.h5")))
    assert [(run["nodes"], run["ranks"]) for run in (cpu, gpu)] == [(1, 1), (2, 4)]


def test_a_tuning_job_starts_its_own_steps_and_ends_with_the_line_to_paste(slurm):
    words = ["--tune", "--ranks-per-node", 1, "--nodes", 2, "--try", "PAUSE=0.6,0"]
    only_that = ["--tune-option=--tries=1", "--submit", "--", "sleep", "{PAUSE}"]
    (job,) = jobs_in(slurm.call(GPUGAP, "job", *words, *only_that).stdout)
    log = slurm.finish(job)
    assert re.search(r"srun -n 2 .* sleep 0$", log.splitlines()[-1]), log
    assert ranks_in(slurm, f"sleep-{job}.h5") == [2]


def test_slurm_gets_a_limit_that_follows_the_work(slurm):
    large = "workload = 'planewave'\n[parameters]\ngrid = [540, 540, 540]\nbands = 2000\n"
    (slurm.folder / "case.toml").write_text(large)
    (slurm.folder / "site.toml").write_text("sbatch = ['--hold']\ncores_per_node = 4")
    words = ["case.toml", "--only", "cpu", "--site", "site.toml", "--submit"]
    (job,) = jobs_in(slurm.call(GPUGAP, "job", *words).stdout)
    # 28,000 transforms of 540^3 in a pass take four cores hours.
    assert re.search(r"TimeLimit=(\d+-|1\d:|2\d:)", slurm.describe(job))
