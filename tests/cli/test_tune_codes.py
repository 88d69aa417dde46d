"""`gpugap tune` on the codes that it knows. test_slurm_tune.py has pw.x and LAMMPS on two nodes."""

import shutil
import sys
import tarfile

import pytest
from helpers import DATA, GPUGAP, ON_LOOPBACK, by, needs_lmp, show, start
from tuning import (
    ALONE,
    SILICON,
    call,
    contents,
    in_slurm,
    needs_pw,
    script,
    surroundings,
    tune,
)

# It answers with the log that a real mdrun wrote for these options, and refuses the others.
RECORDED_MDRUN = """
import os, shutil, sys
options = dict(zip(sys.argv, sys.argv[1:]))
on_gpu = [task for task in ("nb", "pme", "update") if options.get("-" + task) == "gpu"]
others = ["-nstlist", options["-nstlist"]] if "-nstlist" in options else []
others += ["GMX_CUDA_GRAPH"] * ("GMX_CUDA_GRAPH" in os.environ)
name = "_".join([options["-ntmpi"] + "x" + options["-ntomp"], *on_gpu, *others])
shutil.copy(f"{os.environ['LOGS']}/{name}.log", options["-g"])
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "job").mkdir()
    return tmp_path / "job"


def edited(folder, text, *words):
    """The folder that the program finds, if `text` is its input."""
    seen = folder.parent / "seen"
    shutil.rmtree(seen, ignore_errors=True)
    script(folder.parent / "bin" / words[0], f"cp -r . {seen}; exit 1")
    name = "INCAR" if words[0] == "vasp_std" else "in"
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    call(folder, "--", *words, status=1, DATA="/data")
    return seen


@pytest.mark.parametrize("ranks", [1, 16])
def test_mdrun_comes_near_the_best_of_a_recorded_sweep(folder, ranks):
    with tarfile.open(DATA / "sweeps.tar.xz") as sweeps:
        sweeps.extractall(folder.parent, [each for each in sweeps if "water-81k" in each.name])
    logs = folder.parent / "gmx-water-81k"
    script(folder.parent / "bin" / "gmx", RECORDED_MDRUN, shell=f"{sys.executable} -S")
    words = f"gmx mdrun -ntmpi {ranks} -ntomp 1 -nb gpu -pme cpu".split()
    runs = tune(folder, "--", *words, LOGS=str(logs), **in_slurm(1, 16, gpus=1))
    speeds = [run["details"]["ns_per_day"] for run in runs if run["verified"]]
    assert max(speeds) >= 0.95 * max(run["details"]["ns_per_day"] for run in show(*logs.iterdir()))
    assert len(runs) <= 13
    # Each log has as many steps as two seconds allowed.
    for run in filter(lambda run: run["verified"], runs):
        gain = run["details"]["ns_per_day"] / speeds[0]
        assert runs[0]["wall_s"] / run["wall_s"] == pytest.approx(gain, rel=0.02)
    assert "-ntmpi 1 -ntomp 16 -nb gpu -pme gpu" in runs[0]["diagnosis"]["command"]
    assert "-maxh" not in runs[0]["diagnosis"]["command"]


def test_mdrun_reads_from_outside_the_folder_and_writes_inside(folder):
    script(folder.parent / "bin" / "gmx", 'echo "$@"; exit 1')
    words = (
        "nice -n 1 gmx mdrun -deffnm /data/md -x ../traj.xtc -nsteps 5000000 -cpi -append".split()
    )
    told = call(folder, "--", *words, status=1).stderr
    assert "| mdrun -deffnm md -x traj.xtc -g gpugap-try.log -s /data/md.tpr -nsteps -1" in told


def test_pw_gets_a_cut_copy_of_its_input_with_its_folders_redirected(folder):
    seen = folder.parent / "seen"
    script(folder.parent / "bin" / "pw.x", f'cp "$2" {seen}; exit 1')
    (folder / "in").write_text(
        "&CONTROL ! outdir='a/b'\r\n outdir = \"/data/it's\", pseudo_dir='../pp',\r\n"
        "calculation='md'/\r\n&electrons\r\n/\r\nK_POINTS gamma\r\n"
    )
    call(folder, "--", "pw.x", "-inp", "in", status=1)
    control, electrons, cards = seen.read_text().split("\n/")
    for line in "outdir = 'gpugap-out'", f"pseudo_dir='{folder}/../pp'", "calculation='scf'":
        assert line in control
    assert "electron_maxstep = 4" in electrons and cards == "\nK_POINTS gamma\n"
    (folder / "in").write_text("\n&control\n&system /")
    assert "in:2: no / closes" in call(folder, "--", "pw.x", "-in", "in", status=2).stderr


@pytest.mark.parametrize(
    ("words", "text", "name", "cut"),
    [
        ("pw.x -in in", SILICON.replace("OUTDIR", "/data"), "gpugap-try.in", "'gpugap-out'"),
        ("lmp -in in", "log /data/log\nrun 500\n", "gpugap-try.in", "log gpugap-1-log\n"),
        ("vasp_std", "NSW = 99\nENCUT = 400\n", "INCAR", ".FALSE.\n\nENCUT = 400\n"),
    ],
    ids=["pw", "lammps", "vasp"],
)
def test_an_input_is_edited_alike_however_it_was_saved(folder, words, text, name, cut):
    clean = (edited(folder, text, *words.split()) / name).read_text()
    assert cut in clean
    for saved in (
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r").encode("utf-16"),
        text.replace(" ", "\u00a0"),
    ):
        assert (edited(folder, saved, *words.split()) / name).read_bytes() == clean.encode()


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        ("&control prefix='a';outdir='/data' /", "prefix='a';outdir='gpugap-out' "),
        ("$CONTROL OUTDIR='/data' $END", "OUTDIR='gpugap-out' "),
        ("&control outdir='/data/\n  out', prefix='a' /", "outdir='gpugap-out', prefix='a' "),
        ("&control outdir='/data', outdir= ,outdir=\nprefix='a' /", "l outdir='gpugap-out', "),
        ("&control pseudo_dir='/o''neil' /", "pseudo_dir='/o''neil' "),
        ("Al's &controls\n&control_old /\n&control outdir='/data' /", "l outdir='gpugap-out' "),
        ("&control calculation = ! or 'nscf'\n 'md' /", "! or 'nscf'\n 'scf' "),
    ],
)
def test_namelists_are_read_as_fortran_reads_them(folder, control, expected):
    seen = edited(folder, control + "\n&electrons electron_maxstep=80/", "pw.x", "-in", "in")
    text = (seen / "gpugap-try.in").read_text()
    assert expected in text and "/data" not in text
    assert text.count("calculation") == text.count("electron_maxstep") == 1 and "80" not in text


def test_pw_cannot_start_from_a_density_outside_the_folder(folder):
    script(folder.parent / "bin" / "pw.x", "exit 1")
    (folder / "in").write_text("&control calculation='bands', outdir='../scf' /")
    told = call(folder, "--", "pw.x", "-in", "in", status=2).stderr
    assert "in: calculation = 'bands' reads and rewrites the outdir ../scf" in told


@pytest.mark.parametrize(
    ("incar", "kept"),
    [
        ('SYSTEM = "Si #2; NSW = 3"; nsw\t= 9\n', 'SYSTEM = "Si #2; NSW = 3";\n'),
        ('WANNIER90_WIN = "\nnsw = 1 ! a\n"\nNSW = 9', 'WANNIER90_WIN = "\nnsw = 1 ! a\n"\n\n'),
        ("NELM = \\\n 60; MAGMOM = 1 \\\n 2 # a; NSW = 9\n", " MAGMOM = 1 \\\n 2 # a; NSW = 9\n"),
        ('A 2" slab\nNSW = 9 ! b; c = 1\nNELMIN = 4 "', 'A 2" slab\n\nNELMIN = 4 "'),
    ],
)
def test_an_incar_loses_only_the_statements_that_are_replaced(folder, incar, kept):
    text = (edited(folder, incar, "vasp_std") / "INCAR").read_text()
    assert text.partition("LCHARG = .FALSE.\n")[2] == kept


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (
            "fix 1 all print 1 '#' file &\n/da&\nta/a # b",
            "fix 1 all print 1 '#' file gpugap-1-a # b",
        ),
        ('write_data "/data/my run/a b.gz"', 'write_data "gpugap-1-a_b.gz"'),
        ("log \u201c/data/log\u201d", 'log "gpugap-1-log"'),
        ("fix 1 all reaxff/bonds 9 ../bonds", "fix 1 all reaxff/bonds 9 gpugap-1-bonds"),
        ("variable o string ../out\nrestart 9 ${o}/r.*", "restart 9 gpugap-1-r.*"),
        ("variable o getenv DATA\nlog $o/log", "log gpugap-1-log"),
        ("variable given index .\nlog ${given}/log", "log gpugap-1-log"),
        ('if "$a == /b" then "log /data/a"', 'if "$a == /b" then "log gpugap-1-a"'),
        ("shell rm -r ../old", "shell rm -r gpugap-1-old"),
        ('shell "rm /data/a"', 'shell "rm gpugap-1-a"'),
        ("write_data /data/in\nread_data /data/in", "read_data gpugap-1-in"),
        ("read_data ../data", "read_data FOLDER/../data"),
        ("variable f index /a /b\nread_data $f", "read_data $f"),
        ("timestep $(1 /2)", "timestep $(1 /2)"),
        ("run 0#first", "run 0#first"),
        ("variable n equal 0\nrun $n", "run $n"),
        ("label a\nnext i\njump in a", "jump gpugap-try.in a"),
    ],
)
def test_lammps_writes_inside_however_a_path_is_given(folder, commands, expected):
    seen = edited(folder, commands + "\nrun 99", "lmp", "-in", "in", "-var", "given", "/data")
    before = (seen / "gpugap-try.in").read_text().partition("\ncompute gpugap_pe")[0]
    assert before.splitlines()[-1] == expected.replace("FOLDER", str(folder))


def test_a_lammps_fix_gets_a_copy_of_a_file_outside_and_the_rest_is_named(folder):
    (folder.parent / "qeq").write_text("1 2 3")
    text = "fix 1 all qeq/point 1 10 1e-6 200 ../qeq\nshell python3 plot.py /data/plots\n"
    assert (edited(folder, text, "lmp", "-in", "in") / "gpugap-1-qeq").read_text() == "1 2 3"
    assert "paths: /data/plots." in call(folder, "--dry-run", "--", "lmp", "-in", "in").stdout


@needs_lmp
def test_lammps_is_cut_behind_a_jump_and_in_an_included_file(folder):
    (folder / "in").write_text(
        "lattice fcc 0.8442\nregion box block 0 3 0 3 0 3\ncreate_box 1 box\ncreate_atoms 1 box\n"
        f"mass 1 1\npair_style lj/cut 2.5\npair_coeff 1 1 1 1\nvariable o string {folder.parent}\n"
        'if "1 > 0" then "jump in production"\nrun 5\nlabel production\ninclude md\n'
    )
    (folder / "md").write_text("dump 1 all atom 10 ${o}/dump\nrun 7\nrun 999\n")
    words = [ON_LOOPBACK, GPUGAP, "tune", "--tries=1", "--ranks=1", *ALONE, "lmp", "-in", "in"]
    start(*words, cwd=folder, env=surroundings(folder))
    assert show(folder / "tune.h5")[0]["parameters"]["steps"] == 7
    assert not (folder.parent / "dump").exists()


@needs_pw
def test_the_ranks_of_a_pw_without_threads_are_given_one_each_for_their_blas(folder):
    (folder / "in").write_text(SILICON.replace("OUTDIR", "."))
    script(folder.parent / "bin" / "srun", "exit 1")
    words = [ON_LOOPBACK, GPUGAP, "tune", "--tries=1", "--ranks=2", "--", "pw.x", "-in", "in"]
    script(folder.parent / "bin" / "squeue", "echo UNLIMITED")
    start(*words, cwd=folder, env=surroundings(folder, **in_slurm(1, 2)))
    (line,) = show(folder / "tune.h5")[1]["details"]["launch_lines"]
    assert line.startswith("OMP_NUM_THREADS=1 srun --nodes=1 --ntasks=2 ")


def test_vasp_gets_its_settings_in_a_copy_of_the_incar(folder):
    outcar = (DATA / "logs" / "vasp.txt").read_text().replace("8 threads", "1 threads")
    outcar = outcar.replace(" Offloading initialized ...    4 GPUs detected\n", "")
    energies = "  free energy    TOTEN  =  -10.02 eV\n  free energy    TOTEN  =  -10.03 eV\n"
    (folder / "slow").write_text(energies + outcar)
    (folder / "fast").write_text(
        energies + outcar.replace("real time     30.", "real time     10.")
    )
    (folder / "INCAR").write_text("ENCUT = 400; nsw = 99 ! relax\nKPAR = 2\nNPAR = 2\n")
    script(folder.parent / "bin" / "srun", 'while [ "${1#-}" != "$1" ]; do shift; done; exec "$@"')
    script(
        folder.parent / "bin" / "vasp_std",
        "grep -q 'ENCUT = 400' INCAR && ! grep -q 99 INCAR && grep -q 'NELM = 10' INCAR || exit 1\n"
        "if grep -q 'NCORE = 2' INCAR && ! grep -q NPAR INCAR; then cp fast OUTCAR\n"
        "else cp slow OUTCAR; fi",
    )
    words = ["--ranks=4", "--threads=1", "--", "srun", "-n4", "vasp_std"]
    call(folder, "--dry-run", *words, **in_slurm(1, 4))
    before = contents(folder)
    text = call(folder, *words, **in_slurm(1, 4)).stdout
    assert "3.00x as fast" in text and "untested with the real VASP" in text
    assert text.endswith("  # In the input: NCORE = 2\n  srun -n4 vasp_std\n")
    assert contents(folder) == before
    refused = call(folder, "--force", "--in-place", *words, status=2, **in_slurm(1, 4))
    assert "would have to replace INCAR" in refused.stderr


@needs_lmp
def test_lammps_with_a_shorter_cutoff_is_faster_and_wrong(folder):
    (folder / "in").write_text(
        "lattice fcc 0.8442\nregion box block 0 5 0 5 0 5\ncreate_box 1 box\ncreate_atoms 1 box\n"
        "mass 1 1\nvelocity all create 1.44 1\npair_style lj/cut ${cut}\npair_coeff 1 1 1 1\n"
        f"fix 1 all nve\ndump 1 all atom 10 &\n  {folder.parent}/dump\nrun 0\nrun 20\nrun 9999999\n"
    )
    words = ["--tries=2", "--ranks=1", "--try=cut=3,1.5,3.0", *ALONE, "lmp", "-var", "cut", "{cut}"]
    from_a_file = ["sh", "-c", 'exec "$@" <in', "sh", ON_LOOPBACK, GPUGAP, "tune", *words]
    start(*from_a_file, cwd=folder, env=surroundings(folder))
    runs = by("id", show(folder / "tune.h5"))
    assert "the potential energy at the start is" in runs["as_written+cut=1.5"]["reason"]
    assert runs["as_written+cut=3.0"]["verified"]
    assert runs["as_written"]["parameters"]["steps"] == 20
    assert runs["as_written"]["details"]["launch_lines"][0].endswith("lmp -var cut 3 < in")
    assert not (folder.parent / "dump").exists()
