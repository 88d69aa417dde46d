"""gpugap away from its checkout: packaged, moved, cloned, and built for analysis alone."""

import json
import os
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from helpers import BUILD, CACHE, GPUGAP, ON_LOOPBACK, ROOT, by, gpugap, pip_install, start
from manual import broken_links
from tuning import ALONE, surroundings


def the_main_job(program, folder):
    """Times a shipped case on two ranks, diagnoses the shipped logs, traces and tunes."""
    folder.mkdir()
    case = "inputs/fft_small.toml", "--set", "max_seconds=0.02", "--no-remedies"
    start(ON_LOOPBACK, "mpirun", "-n", 2, program, "run", *case, cwd=folder)
    shown = start(program, "show", "fft_small.h5", "--format", "json", cwd=folder)
    cpu = by("name", json.loads(shown.stdout)["runs"])["cpu"]
    assert (cpu["ranks"], cpu["verified"]) == (2, True)
    the_analysis(program, folder)
    a_trace_and_a_tune(program, folder)


def a_trace_and_a_tune(program, folder):
    # Only a small grid goes to FFTW.
    settings = "--set", "grid=[8, 8, 8]", "--set", "max_seconds=0.02"
    case = "inputs/fft_small.toml", "--only", "cpu", "-o", "traced.h5", *settings
    start(ON_LOOPBACK, program, "trace", "-o", "t.h5", "--", program, "run", *case, cwd=folder)
    assert "fftw_execute" in start(program, "show", "t.h5", cwd=folder).stdout
    job = "--try", "NAP=0.2,0", *ALONE, "sleep", "{NAP}"
    tuned = start(program, "tune", *job, cwd=folder, env=surroundings(folder)).stdout
    assert tuned.rstrip().endswith("sleep 0")


def the_analysis(program, folder):
    logs = (f"inputs/logs/qe70-vdw-{side}.txt" for side in ("cpu", "gpu"))
    start(program, "report", *logs, cwd=folder)
    assert "10.57x slower" in (folder / "report.html").read_text()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """CPack's tarball, unpacked and then moved."""
    folder = tmp_path_factory.mktemp("package")
    start("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (tarball,) = folder.glob("*.tar.gz")
    start("tar", "xf", tarball, cwd=folder)
    with tarfile.open(tarball) as archive:
        assert not any(member.issym() for member in archive)
    return (folder / tarball.name.removesuffix(".tar.gz")).rename(folder / "moved prefix")


def test_the_package_runs_the_main_job_through_a_link(prefix, tmp_path):
    (tmp_path / "gpugap").symlink_to(prefix / "bin" / "gpugap")
    the_main_job(tmp_path / "gpugap", tmp_path / "unrelated")


def test_the_package_is_whole_and_points_at_no_build(prefix):
    private = prefix / "libexec" / "gpugap"
    modules = {path.name for path in (BUILD / "libexec" / "gpugap").glob("libgpugap_*.so")}
    assert {path.name for path in private.iterdir()} >= {"gpugap-driver", *modules}
    assert not (private / "fake_gpu_driver").exists()
    for path in prefix / "bin" / "gpugap", *private.iterdir():
        libraries = start("ldd", path).stdout.replace(str(BUILD / "deps"), "")
        assert str(BUILD) not in libraries
    assert not re.search("libmpi|libcuda", start("readelf", "-d", prefix / "bin" / "gpugap").stdout)


def test_the_package_writes_job_scripts(prefix, tmp_path):
    program = prefix / "bin" / "gpugap"
    script = start(
        program, "job", "inputs/fft_small.toml", "--site", "cray-ex", cwd=tmp_path
    ).stdout
    assert str(prefix) in script
    assert str(ROOT) not in script


def test_the_installed_manual_has_no_broken_link(prefix):
    pages = list((prefix / "share" / "doc" / "gpugap").rglob("*.md"))
    assert len(pages) > 20
    assert [link for page in pages for link in broken_links(page)] == []


@pytest.mark.skipif(not shutil.which("mandoc"), reason="mandoc is not installed")
def test_the_manual_page_says_all_that_help_does(prefix):
    page = prefix / "share" / "man" / "man1" / "gpugap.1"
    start("mandoc", "-T", "lint", "-W", "error", page)
    text = " ".join(re.sub(".\b", "", start("mandoc", "-T", "ascii", page).stdout).split())
    for command in gpugap("--complete", "").stdout.split():
        summary, *lines = gpugap(command, "--help").stdout.splitlines()
        section = text[text.index(summary) :]
        for line in lines:
            # An option's description stands after its name, or on a line of its own.
            said = re.split(" {2,}", line.strip())[-1]
            if not re.search(r"(?i)^(-|options:|positionals:|print this help)|\[options]", said):
                assert " ".join(said.split()) in section
        for flag in gpugap("--complete", command, "--").stdout.split():
            assert flag in section or flag == "--help"


@pytest.mark.skipif(not shutil.which("modulecmd"), reason="Environment Modules is not installed")
def test_the_module_file_follows_the_prefix_through_a_link(prefix, tmp_path):
    (module,) = (prefix / "share" / "modulefiles" / "gpugap").iterdir()
    (tmp_path / "gpugap").symlink_to(module)
    script = 'eval "$(modulecmd bash load gpugap)" && command -v gpugap'
    found = start("bash", "-c", script, env={"MODULEPATH": str(tmp_path)}).stdout
    assert found.strip() == str(prefix / "bin" / "gpugap")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", "replay report"),
        ("compare a.h5 --f", "--fail-over --format --full"),
        ("show --format ''", "csv json markdown text"),
        ("show --format = j", "json"),
        ("run case.toml --set gri", "grid="),
        ("run case.toml --set layout =", "nchw nhwc"),
        ("run --force ''", ""),
        ("trace -- ./app --", ""),
    ],
)
def test_bash_completion(prefix, typed, offered):
    script = f"""source "$1"; COMP_WORDS=(gpugap {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        read -r _ _ _ _ function _ < <(complete -p gpugap); $function "$2"
        echo "${{COMPREPLY[@]}}" """
    file = prefix / "share" / "bash-completion" / "completions" / "gpugap"
    assert start("bash", "-c", script, "bash", file, GPUGAP).stdout.strip() == offered


def test_help_has_an_example_for_each_command_and_version_the_options():
    commands = gpugap("--complete", "").stdout.split()
    assert len(commands) >= 10
    for command in commands:
        assert re.search(f"Example: .*gpugap {command}", gpugap(command, "--help").stdout)
    keys = gpugap("run", "--help").stdout
    for key in gpugap("--complete", "run", "--set", "").stdout.split():
        assert f"\n  {key[:-1]} " in keys
    cuda = "on" if (BUILD / "libexec" / "gpugap" / "libgpugap_cuda.so").exists() else "off"
    assert re.search(f"^  cuda +{cuda} ", gpugap("--version").stdout, re.MULTILINE)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """Of a repository that holds the working tree as it is now, less what git ignores."""
    folder = tmp_path_factory.mktemp("clone")
    git = "git", f"--git-dir={folder / 'origin.git'}", f"--work-tree={ROOT}"
    start("git", "init", "--bare", folder / "origin.git")
    start(*git, "add", "--all", cwd=ROOT)
    start(*git, "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test")
    start("git", "clone", (folder / "origin.git").as_uri(), folder / "gpugap")
    return folder / "gpugap"


def configure(clone, *options, folder="build", status=0):
    """With no network, and with the flags of the build under test, so that ccache has it all."""
    same = ["GPUGAP_WERROR", "GPUGAP_FALLBACK_PREFIX", "CMAKE_CXX_COMPILER_LAUNCHER"]
    settings = [f"-D{name}={CACHE.get(name, '')}" for name in same]
    if not CACHE.get("CMAKE_CXX_COMPILER_LAUNCHER"):
        settings.append("-DCMAKE_CXX_FLAGS_RELEASE=-O0")
    where = "-S", clone, "-B", clone / folder, "-G", CACHE["CMAKE_GENERATOR"]
    return start(ON_LOOPBACK, "cmake", *where, *settings, *options, status=status)


def build_and_install(clone, prefix):
    jobs = min(len(os.sched_getaffinity(0)), 8)
    command = ON_LOOPBACK, "cmake", "--build", clone / "build", "--parallel", jobs
    start(*command, env={"CCACHE_BASEDIR": str(clone)}, timeout=1500)
    start("cmake", "--install", clone / "build", "--prefix", prefix)
    shutil.rmtree(clone / "build")
    return prefix / "bin" / "gpugap"


def test_a_clone_builds_installs_and_runs_the_main_job(clone, tmp_path):
    configure(clone, "--preset", "cpu-only")
    the_main_job(build_and_install(clone, tmp_path / "prefix"), tmp_path / "unrelated")


def test_the_analysis_builds_without_mpi_cuda_or_elfutils(clone, tmp_path):
    if "parallel" in gpugap("--version").stdout:
        pytest.skip("this machine's HDF5 is parallel, and needs MPI")
    configure(clone, "--preset", "analysis-only", "-DCMAKE_DISABLE_FIND_PACKAGE_Elfutils=ON")
    looked_for = (clone / "build" / "CMakeCache.txt").read_text()
    assert not re.search("^(MPI_CXX|CMAKE_CUDA_COMPILER|FFTW3|OpenMP)", looked_for, re.MULTILINE)
    program = build_and_install(clone, tmp_path / "prefix")
    the_analysis(program, tmp_path)
    refused = start(program, "run", "inputs/fft_small.toml", cwd=tmp_path, status=2)
    assert "built for analysis only" in refused.stderr
    start(program, "trace", "-o", "t.h5", "--", "sleep", "0.05", cwd=tmp_path)
    assert "built without elfutils" in start(program, "show", "t.h5", cwd=tmp_path).stdout


def test_pip_installs_the_python_package_from_the_git_url(clone, prefix, tmp_path):
    sources = {"git": f"git+{clone.as_uri()}", "prefix": prefix / "share" / "gpugap" / "python"}
    for name, source in sources.items():
        pip_install(source, tmp_path / name)
    version = gpugap("--version").stdout.split()[1]
    metadata = (tmp_path / name / f"gpugap-{version}.dist-info" / "METADATA" for name in sources)
    from_git, from_prefix = (file.read_text() for file in metadata)
    assert from_git.replace("License-File: LICENSE\n", "") == from_prefix
    where = "import gpugap; print(gpugap.__file__)"
    found = start(sys.executable, "-c", where, env={"PYTHONPATH": str(tmp_path / "git")})
    assert found.stdout.startswith(str(tmp_path / "git"))


def test_a_prefetched_folder_stands_in_for_the_small_libraries(clone, tmp_path):
    packages = "fmt", "CLI11", "tomlplusplus", "nlohmann_json"
    options = ["--preset", "analysis-only"]
    options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{package}=ON" for package in packages]
    lacking = configure(clone, *options, folder="bare", status=1)
    assert "fmt, cli11, tomlplusplus, nlohmann_json" in " ".join(lacking.stderr.split())

    (tmp_path / "include").mkdir()
    for package, headers in zip(packages, ("fmt", "CLI", "toml++", "nlohmann"), strict=True):
        if f"{package}_DIR" not in CACHE:
            pytest.skip("the build under test has prefetched libraries itself")
        places = (parent / "include" / headers for parent in Path(CACHE[f"{package}_DIR"]).parents)
        (tmp_path / "include" / headers).symlink_to(next(filter(Path.is_dir, places)))
    said = configure(clone, *options, f"-DGPUGAP_PREFETCHED={tmp_path}", folder="bare").stdout
    assert len(re.findall("on +prefetched", said)) == 4
    commands = (clone / "bare" / "compile_commands.json").read_text()
    assert str(tmp_path / "include") in commands
    assert "-DFMT_HEADER_ONLY" in commands
