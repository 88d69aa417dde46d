"""The tutorial's program, built, traced, tuned and fixed on a real GPU."""

import os
import re

from helpers import GPUGAP, ROOT, by, compare, finding_ids, start
from manual import TUTORIAL, ticket
from test_gpu import pytestmark  # noqa: F401


def test_the_ticket_with_a_program(tmp_path):
    (tmp_path / "benchmarks").symlink_to(ROOT / "benchmarks")
    env = {"PATH": f"{GPUGAP.parent}:{os.environ['PATH']}"}
    build = re.search("^nvcc .*", TUTORIAL.read_text(), re.MULTILINE)[0]
    commands = [build, *(step.command for step in ticket(2))]
    *_, tuned, fixed = (start("bash", "-c", each, cwd=tmp_path, env=env) for each in commands)
    (verdict,) = compare(tmp_path / "cpu.h5", tmp_path / "gpu.h5")
    # The run is so short that its start-up costs as much, and either may come first.
    assert set(finding_ids(verdict)) - {"startup"} == {"allocation_in_loop"}
    evidence = by("id", verdict["findings"])["allocation_in_loop"]["evidence"]
    assert re.search("come mostly from (combined|total_on_gpu)", evidence)
    assert "gpugap fix pool -- ./fisheries" in tuned.stdout.split("For your job script")[1]
    assert fixed.stdout == start(tmp_path / "fisheries").stdout
    assert re.search(r"pool: [1-9]\d* of \d+ allocations reused", fixed.stderr)
