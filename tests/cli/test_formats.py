"""`show` and `compare` on the two shipped clock tables."""

import csv
import html
import io
import re
import shutil

import h5py
import pytest
from helpers import (
    CPU_TABLE,
    DATA,
    GPU_TABLE,
    assert_adds_up,
    by,
    compare,
    finding_ids,
    gpugap,
    show,
)
from markdown_it import MarkdownIt


@pytest.mark.parametrize("files", [(CPU_TABLE, GPU_TABLE), (GPU_TABLE, CPU_TABLE)])
def test_the_verdict_in_either_order(files):
    (verdict,) = compare(*files)
    assert (verdict["baseline"], verdict["matched"]) == (CPU_TABLE.name, None)
    assert verdict["ratio"] == pytest.approx(1849.28 / 174.94)
    assert verdict["gap_s"] == pytest.approx(1674.34)
    losses = [(row["name"], round(row["lost_s"], 2)) for row in verdict["attribution"]]
    assert losses[:2] == [("v_of_rho", 1445.42), ("forces", 144.57)]
    assert_adds_up(verdict["attribution"], 1674.34)
    assert by("name", verdict["routines"])["fft"]["lost_s"] == pytest.approx(816.51)


def test_the_diagnosis_makes_every_point():
    (verdict,) = compare(CPU_TABLE, GPU_TABLE)
    assert finding_ids(verdict) == ["host_fallback", "too_few_host_cores"]
    fallback, cores = verdict["findings"]
    for point in ["12061", "1263", "10798", "879.19 s", "81.4 ms", "10.6 ms", "6.31 ms", "1085 s"]:
        assert point in fallback["evidence"]
    assert "vdW_kernel" in fallback["evidence"]
    assert "13 to 17 times" in cores["evidence"]
    assert "inference" in cores["evidence"]
    remedy = fallback["remedy"]
    assert remedy["basis"] == "estimated"
    assert remedy["text"].startswith("Use CPU nodes")
    for point in ["MPS", "More threads will not help", "38.04 s against 33.01 s", "about a tie"]:
        assert point in remedy["text"]


def test_the_slow_table_alone_is_diagnosed():
    (run,) = show(GPU_TABLE)
    assert finding_ids(run) == ["host_fallback"]
    assert "10798" in gpugap("compare", GPU_TABLE).stdout


def test_what_is_not_known_is_null():
    (run,) = show(GPU_TABLE)
    assert [run[key] for key in ("ranks", "threads", "version", "setup_s", "verified")] == [
        None
    ] * 5
    assert by("name", run["routines"])["c_bands"]["gpu_s"] is None
    scatter = by("name", compare(CPU_TABLE, GPU_TABLE)[0]["routines"])["fft_scatt_yz"]
    assert (scatter["baseline_s"], scatter["candidate_s"], scatter["lost_s"]) == (58.79, None, None)


def test_text_leads_with_the_verdict_and_fits_100_columns(tmp_path):
    text = gpugap("compare", CPU_TABLE, GPU_TABLE).stdout
    assert re.match(r"qe70-vdw-gpu.txt is 10.57x slower .* 1674.34 s lost", text)
    assert text.index("v_of_rho") < text.index("host_fallback")

    long_name = tmp_path / ("\u00e5" * 110)
    long_name.write_bytes(GPU_TABLE.read_bytes())
    for command in "show", "compare":
        lines = gpugap(command, CPU_TABLE, GPU_TABLE, long_name).stdout.splitlines()
        assert max(map(len, lines)) <= 100


def test_a_wide_character_takes_two_columns(tmp_path):
    def printed(name):
        (tmp_path / name).write_bytes(GPU_TABLE.read_bytes())
        return gpugap("compare", CPU_TABLE, GPU_TABLE, tmp_path / name).stdout

    assert printed("\u8ba1" * 12).replace("\u8ba1", "##") == printed("#" * 24)


def test_names_stay_text_in_every_format(tmp_path):
    name = '=cmd|"x",<b>*y*\x1b[2J'
    (tmp_path / name).write_bytes(GPU_TABLE.read_bytes())

    def printed(form):
        return gpugap("compare", CPU_TABLE, tmp_path / name, "--format", form).stdout

    rows = list(csv.DictReader(io.StringIO(printed("csv"))))
    assert {row["candidate"] for row in rows} == {"'" + name.replace("\x1b", "?")}
    attributed = sum(float(row["lost_s"]) for row in rows if row["row"] == "attribution")
    assert attributed == pytest.approx(1674.34)
    assert r'=cmd\|"x",\<b\>\*y\*' in printed("markdown")
    assert "| v_of_rho | 95.06 s | 1540.48 s |" in printed("markdown")
    assert "\x1b" not in printed("text")
    assert compare(CPU_TABLE, tmp_path / name)[0]["candidate"] == name


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\u00e5;b,c", "a\nb"])
def test_csv_suits_a_spreadsheet(tmp_path, name):
    (tmp_path / name).write_bytes(GPU_TABLE.read_bytes())
    for command in "show", "compare":
        text = gpugap(command, CPU_TABLE, tmp_path / name, "--format", "csv").stdout
        assert text.startswith("\ufeff") == (not name.isascii())
        header, *rows = csv.reader(io.StringIO(text))
        assert {len(row) for row in rows} == {len(header)}
        cells = {cell for row in rows for cell in row}
        assert {name.replace("\n", "?"), "'" + name} & cells
        for cell in cells:
            assert not cell.strip().startswith(("=", "+", "-", "@")) or float(cell) < 0
        assert "-1" not in cells


@pytest.mark.parametrize("name", ["*a*_b_`c`|~~d~~", "[a](b)<i>&amp;", "1. a", "- a", "# a\\"])
def test_markdown_renders_as_it_reads(tmp_path, name):
    path = shutil.copy(DATA / "v1-fft_crossover-h200.h5", tmp_path)
    with h5py.File(path, "r+") as file:
        for run in file["runs"].values():
            if run.attrs["name"] == "gpu":
                run.attrs["name"] = name
    text = gpugap("compare", path, "--format", "markdown").stdout
    page = MarkdownIt().enable(["table", "strikethrough"]).render(text)
    assert f"<li>{html.escape(name)} starts to win" in page
    assert page.count("<table>") == len(re.findall(r"^\| ---", text, re.MULTILINE)) > 0
    assert not re.search("<(em|code|s|a|i|ol|h1)[ >]", page)


def test_show_as_csv_has_every_routine():
    rows = list(csv.DictReader(io.StringIO(gpugap("show", GPU_TABLE, "--format", "csv").stdout)))
    fft = by("name", rows)["fft"]
    assert (fft["calls"], fft["wall_s"], fft["gpu_calls"]) == ("12061", "892.58", "1263")


def test_baseline_and_gate():
    (verdict,) = compare(CPU_TABLE, GPU_TABLE, "--baseline", GPU_TABLE.name)
    assert verdict["gap_s"] == pytest.approx(-1674.34)
    misspelt = gpugap("compare", CPU_TABLE, GPU_TABLE, "--baseline", "qe70-vdw-cpu.tx", status=2)
    assert "did you mean 'qe70-vdw-cpu.txt'" in misspelt.stderr
    gpugap("compare", CPU_TABLE, GPU_TABLE, "--fail-over", "10.6")
    gpugap("compare", CPU_TABLE, GPU_TABLE, "--fail-over", "10.5", status=3)
    gpugap("compare", CPU_TABLE, "--fail-over", "99", status=3)


def test_a_file_against_itself_is_a_tie_with_distinct_ids():
    (verdict,) = compare(CPU_TABLE, CPU_TABLE)
    assert verdict["outcome"] == "tie"
    assert verdict["baseline"] != verdict["candidate"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["compair"], "did you mean 'compare'"),
        (["show", "absent.out"], "absent.out: cannot read it: No such file"),
        (["show", "."], ".: is a directory"),
        (["show", CPU_TABLE, "--format", "yaml"], "--format"),
        (["compare", CPU_TABLE, "--fail-over", "nan"], "above 0"),
    ],
)
def test_bad_usage(words, message):
    assert message in gpugap(*words, status=2).stderr
