"""The manual's examples print what it shows. test_manual_gpu.py runs those that need a GPU."""

import os
import re
import shlex
import shutil

import pytest
from helpers import BUILD, GPUGAP, INPUTS, ROOT, gpugap, show, start
from manual import PAGES, TUTORIAL, broken_links, examples_in, ticket
from slurm import WITH_FAKE_GPUS
from tuning import script, surroundings

STORED = INPUTS / "tutorial"
EXAMPLES = [
    pytest.param(example, id=f"{page.name}: {example.command}")
    for page in PAGES
    if page != TUTORIAL
    for example in examples_in(page.read_text())
]


def printed_by(command, folder):
    env = surroundings(folder) | {"PATH": f"{GPUGAP.parent}:{os.environ['PATH']}"}
    return start("bash", "-c", f"{command} 2>&1", cwd=folder, env=env).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_prints_what_its_page_shows(example):
    example.assert_matches(printed_by(example.command, ROOT))


def test_the_ticket_with_two_logs(tmp_path):
    for step in ticket(1):
        step.assert_matches(printed_by(step.command, tmp_path))
    assert "10.57x slower" in (tmp_path / "report.html").read_text()


def test_the_ticket_with_a_program(tmp_path):
    """Each command runs on a script, and the file that it writes gives way to the GPU's."""
    script(tmp_path / "fisheries", "echo mean stock 0.5")
    stored = set()
    for step in ticket(2):
        printed = printed_by(step.command, tmp_path)
        if written := re.search(r"^gpugap (?:trace|tune) -o (\S+)", step.command):
            assert show(tmp_path / written[1])[0]["status"] == "ok"
            shutil.copy(STORED / written[1], tmp_path)
            stored.add(written[1])
        if step.command.startswith("gpugap tune"):
            step.assert_matches(gpugap("show", written[1], cwd=tmp_path).stdout)
        elif "./fisheries" in step.command:
            assert "mean stock 0.5" in printed
        else:
            step.assert_matches(printed)
    assert stored == {"cpu.h5", "gpu.h5", "tune.h5"}


def with_fake_gpus(prefix):
    """A job script names the gpugap that wrote it, so this one needs a driver of its own."""
    for folder in "bin", "libexec/gpugap":
        (prefix / folder).mkdir(parents=True)
    (prefix / "share").symlink_to(BUILD / "share")
    (prefix / "libexec/gpugap/gpugap-driver").symlink_to(WITH_FAKE_GPUS)
    return shutil.copy(GPUGAP, prefix / "bin")


def test_the_ticket_with_a_case(slurm):
    """The job runs a smaller grid on fake GPUs, and its file then gives way to the real GPU's."""
    results = slurm.folder / "fft_as_written-1.h5"
    for step in ticket(3):
        if "--submit" not in step.command:
            step.assert_matches(printed_by(step.command, slurm.folder))
            continue
        words = [*shlex.split(step.command)[1:], "--set=grid=11x11x11", "--set=max_seconds=0.02"]
        step.assert_matches(slurm.call(with_fake_gpus(slurm.folder / "prefix"), *words).stdout)
        assert "plan=once" in slurm.finish(1)
        assert all(run["verified"] for run in show(results))
        shutil.copy(STORED / results.name, results)


def test_the_packages_and_the_changelog_have_this_version():
    version = gpugap("--version").stdout.split()[1]
    recipes = [*ROOT.glob("packaging/**/*.eb"), *ROOT.glob("packaging/**/package.py")]
    assert len(recipes) == 3
    for recipe in recipes:
        assert re.search(rf"version( = '|\(\"){re.escape(version)}['\"]", recipe.read_text())
    assert re.search("^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == version
