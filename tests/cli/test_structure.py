"""What CONTRIBUTING.md promises of the analysis."""

import re

import pytest
from helpers import ROOT, gpugap

GENERIC = [*(ROOT / "analysis/compare").rglob("*pp"), *(ROOT / "analysis/findings").rglob("*pp")]
CODES = r"espresso|\bqe\b|pw\.x|cp2k|gromacs|mdrun|lammps|vasp|torch|planewave|gemm|transfer"


def catalogue():
    return [row.split()[0] for row in gpugap("explain").stdout.splitlines()[1:]]


@pytest.mark.parametrize(
    "forbidden",
    [
        r"[.>]source\b|Source::",
        r'by_name\(|find_as<|\.(is|contains|at|only|integer|number|text|flag|routine)\(\{?"|\["',
        rf'(?i){CODES}|workload|program [=!]= "',
    ],
    ids=["a source", "a quoted key", "a code or workload"],
)
def test_comparisons_and_rules_know_nothing_of(forbidden):
    assert len(GENERIC) > len(catalogue())
    assert [path.name for path in GENERIC if re.search(forbidden, path.read_text())] == []


def test_each_finding_has_one_rule_file_and_unit_tests():
    rules = {path.stem: path.read_text() for path in (ROOT / "analysis/findings/rules").iterdir()}
    assert sorted(catalogue()) == sorted(rules)
    tests = "".join(path.read_text() for path in (ROOT / "tests/unit").rglob("*.cpp"))
    tests += (ROOT / "tests/cli/test_survey_accounting.py").read_text()  # Its findings need no run.
    for name, text in rules.items():
        assert f'.id = "{name}"' in text
        assert re.search(f'"{name}[" ]', tests), name
        listed = re.search(r"\.thresholds = \{(.*?)\}", text, re.DOTALL)
        for threshold in re.findall(r"Limit (\w+)\{", text):
            assert threshold in re.findall(r"\w+", listed[1]), (name, threshold)


def test_workloads_try_remedies_only_for_findings_of_the_catalogue():
    specs = "".join(path.read_text() for path in (ROOT / "src/workloads").rglob("*.cpp"))
    named = set(re.findall(r'\.finding = "(\w+)"', specs))
    assert len(named) > 10
    assert named <= set(catalogue())


def test_the_findings_page_ends_with_the_catalogue():
    entries = gpugap("explain", *catalogue(), "--format", "markdown").stdout
    assert (ROOT / "docs/findings.md").read_text().split("## Catalogue\n\n")[1] == entries


def test_explain_suggests_an_id_that_is_close():
    assert "did you mean 'small_calls'" in gpugap("explain", "small_call", status=2).stderr
