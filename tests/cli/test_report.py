"""The HTML page, as headless Chromium shows it."""

import re
import shutil
from itertools import pairwise

import h5py
import numpy as np
import pytest
from helpers import CPU_TABLE, DATA, GPU_TABLE, SHARED, by, compare, gpugap, needs_shared, show
from playwright.sync_api import sync_playwright

PLANEWAVE = DATA / "v1-planewave_vdw-h200.h5"
SWEEP = DATA / "v1-fft_crossover-h200.h5"
CONV = DATA / "v1-conv_tensor_cores-h200.h5"

# Every label of every plot that is cut off by its edge, or lies on another.
MISPLACED = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
  const edge = svg.getBoundingClientRect();
  const labels = [...svg.querySelectorAll('text')].filter(text => text.textContent)
    .map(text => [text.textContent, text.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  return labels.filter(([, box], i) => box.left < edge.left - 2 || box.right > edge.right + 2
    || labels.slice(0, i).some(([, other]) => meet(box, other))).map(([words]) => words);
})"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def report(browser, tmp_path):
    """Opens the report on some files, offline. It must load nothing and complain of nothing."""
    complaints, contexts = [], []

    def open_report(*words, scripts=True):
        path = tmp_path / f"report{len(contexts)}.html"
        gpugap("report", *words, "-o", path)
        contexts.append(browser.new_context(offline=True, java_script_enabled=scripts))
        page = contexts[-1].new_page()
        page.on("request", lambda sent: sent.url == path.as_uri() or complaints.append(sent.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(path.as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert complaints == []


def sections(page):
    return page.locator("section").evaluate_all("all => all.map(each => each.id)")


def figures(page):
    return set(page.locator("figure").evaluate_all("all => all.map(each => each.className)"))


def numbers(locator, attribute):
    script = "(all, name) => all.map(each => Number(each.getAttribute(name)))"
    return locator.evaluate_all(script, attribute)


def shown_rows(table):
    return table.locator("td.name:visible").all_text_contents()


def assert_well_drawn(page):
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate(MISPLACED) == []
    assert not re.search(r"\b(nan|inf)\b", page.locator("main").inner_html())
    for width in 1100, 380:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_two_logs_give_the_verdict_first_and_no_empty_section(report):
    page = report(GPU_TABLE, CPU_TABLE)
    assert page.inner_text("h1").startswith("qe70-vdw-gpu.txt is 10.57x slower than qe70-vdw-cpu")
    assert sections(page) == ["detail", "catalogue", "machine", "reproduce"]
    assert figures(page) == {"waterfall"}
    (verdict,) = compare(CPU_TABLE, GPU_TABLE)
    (card,) = page.locator(".finding").all_text_contents()
    for finding in verdict["findings"]:
        assert finding["id"] in card
        assert finding["evidence"] in card
    assert verdict["diagnosis"]["action"] in card
    assert_well_drawn(page)


@pytest.mark.parametrize("baseline", [CPU_TABLE, GPU_TABLE])
def test_the_waterfall_is_to_scale_and_has_no_gaps(report, baseline):
    words = CPU_TABLE, GPU_TABLE, "--baseline", baseline.name
    (verdict,) = compare(*words)
    steps = report(*words).locator(".waterfall g")
    lefts, widths = (numbers(steps.locator("rect"), name) for name in ("x", "width"))
    start_s = show(baseline)[0]["wall_s"]
    scale = widths[0] / start_s
    assert widths[-1] == pytest.approx(scale * start_s * verdict["ratio"], rel=1e-3)

    rows = by("name", verdict["attribution"])
    names = steps.locator(".name").all_text_contents()
    assert {"v_of_rho", "forces"} <= set(names)
    level = lefts[0] + widths[0]
    for name, left, width in list(zip(names, lefts, widths, strict=True))[1:-1]:
        lost = rows[name]["lost_s"] if name in rows else (lefts[0] + widths[-1] - level) / scale
        assert left == pytest.approx(min(level, level + scale * lost), abs=0.2)
        assert width == pytest.approx(max(scale * abs(lost), 1), abs=0.2)
        level += scale * lost
    assert level == pytest.approx(lefts[-1] + widths[-1], abs=0.2)


def test_routines_sort_by_value_and_keep_their_children(report):
    verdict = by("candidate", compare(PLANEWAVE))["gpu_host_xc"]
    rows = by("name", verdict["attribution"])
    table = report(PLANEWAVE).locator("table.tree").first
    table.get_by_role("button", name="v_of_rho").click()
    assert shown_rows(table) == list(rows)

    header = table.get_by_role("button", name=re.compile(r"^baseline\W*$"))
    for descending in True, False:
        header.click()
        order = sorted(rows, key=lambda name: rows[name]["baseline_s"], reverse=descending)
        assert shown_rows(table) == order

    table.get_by_role("button", name="c_bands").press("Enter")
    inside = sorted(rows["c_bands"]["children"], key=lambda row: row["baseline_s"])
    at = order.index("c_bands") + 1
    assert shown_rows(table) == [*order[:at], *(row["name"] for row in inside), *order[at:]]


def test_without_scripts_every_row_shows(report):
    page = report(PLANEWAVE, scripts=False)
    assert {"v_of_rho", "c_bands", "vloc_psi"} <= set(shown_rows(page.locator("table.tree").first))
    assert page.locator("button").count() == 0


def test_the_ladder_has_the_kept_remedies_to_scale(report):
    (verdict,) = compare(CONV)
    kept = [remedy["wall_s"] for remedy in verdict["remedies"] if remedy["kept"]]
    written = by("id", show(CONV))["gpu"]["wall_s"]
    page = report(CONV)
    first, *rest = numbers(page.locator(".ladder rect"), "width")
    assert [width / first for width in rest] == pytest.approx(np.divide(kept, written), rel=1e-3)
    tries = page.locator("table", has_text="outcome").locator("tbody tr")
    assert tries.count() == len(verdict["remedies"]) > len(kept) > 0


def test_a_sweep_is_plotted_on_logarithmic_axes(report):
    page = report(SWEEP)
    assert "gpu starts to win at grid" in page.inner_text("h1")
    runs = [run for run in show(SWEEP) if run["name"] == "gpu" and not run["remedy_of"]]
    curve = page.locator(".sweep g:has(> text > title:text-is('gpu')) polyline")
    points = np.array([pair.split(",") for pair in curve.get_attribute("points").split()], float)
    true = np.log([[np.prod(run["parameters"]["grid"]), run["wall_s"]] for run in runs])
    assert np.corrcoef(points[:, 0], true[:, 0])[0, 1] > 0.99999
    assert np.corrcoef(points[:, 1], true[:, 1])[0, 1] < -0.99999

    won = [
        each["outcome"] == "faster" for each in compare(SWEEP) if each["candidate"][:4] == "gpu["
    ]
    first_of_the_wins = len(won) - won[::-1].index(False)
    assert numbers(page.locator(".mark"), "x1")[0] == pytest.approx(
        points[first_of_the_wins, 0], 1e-3
    )
    dashes = "all => all.map(each => getComputedStyle(each).strokeDasharray)"
    assert len(set(page.locator(".sweep polyline").evaluate_all(dashes))) == 4


def edited(source, target):
    shutil.copy(source, target)
    return h5py.File(target, "r+")


def replace(group, name, values):
    dtype = group[name].dtype
    del group[name]
    group.create_dataset(name, data=values, dtype=dtype)


def test_scaling_is_plotted(report, tmp_path):
    for nodes, seconds in (1, 8.0), (2, 4.0), (4, 4.0):
        with edited(PLANEWAVE, tmp_path / f"{nodes}.h5") as file:
            for name in list(file["runs"])[1:]:
                del file["runs"][name]
            run = file["runs/000000"]
            run.attrs.update(nodes=nodes, ranks=16 * nodes, cores=16 * nodes, wall_s=seconds)
    page = report(*sorted(tmp_path.glob("*.h5")))
    assert "efficiency of 50% from 1 to 4 nodes" in page.inner_text("h1")
    tips = page.locator(".scaling .marker title").all_text_contents()
    values = [tip.split(": ")[-1] for tip in tips]
    assert values == ["8.00 s", "4.00 s", "4.00 s", "100%", "100%", "50%"]
    assert_well_drawn(page)


@pytest.mark.parametrize("copies", [1, 256])
def test_the_heat_map_points_at_one_slow_rank(report, tmp_path, copies):
    ranks, slow = 16 * copies, 11 * copies + 1
    with edited(PLANEWAVE, tmp_path / "slow.h5") as file:
        run = file["runs/000000"]
        for table in run["by_rank"], run["ranks"]:
            for name in list(table):
                replace(table, name, np.repeat(table[name][()], copies, axis=0))
        replace(run["ranks"], "host", [f"node{rank // 4}" for rank in range(ranks)])
        run["by_rank/wall_s"][slow, list(run["routines/name"].asstr()).index("mix_rho")] = 0.9
    page = report(tmp_path / "slow.h5")
    darkest = page.locator(".heat-map g:has(.heat5)", has_not_text="busy time")
    assert darkest.locator(".name").all_text_contents() == ["mix_rho"]
    tips = darkest.locator(".heat5").all_text_contents()
    assert tips == [f"rank {slow} on node{slow // 4}: 900 ms"]
    assert (tmp_path / "report0.html").stat().st_size < 400_000
    assert_well_drawn(page)


def test_samples_the_machine_and_the_command(report):
    page = report(CONV)
    run = by("id", show(CONV))["gpu"]
    dots = numbers(page.locator(".samples g", has_text="gpu").locator("circle"), "cx")
    assert np.corrcoef(dots, sorted(run["samples_s"]))[0, 1] > 0.9999
    assert "NVIDIA H200" in page.inner_text("#machine > dl")
    assert page.inner_text("pre.command") == "mpirun -n 16 gpugap run conv_tensor_cores.toml"
    with h5py.File(CONV) as file:
        assert page.text_content("pre.case") == file["job"].attrs["case"]


def test_one_run_alone_is_diagnosed(report, job):
    page = report(GPU_TABLE)
    assert page.inner_text("h1").strip() == "qe70-vdw-gpu.txt: 1849.28 s"
    assert figures(page) == {"breakdown"}
    assert "10798" in page.inner_text(".finding")

    job.run('workload = "fft"\nparameters.grid = [16, 16, 16]', ranks=2)
    page = report(job.output)
    assert figures(page) >= {"heat-map", "samples"}
    assert page.inner_text("pre.command").startswith("mpirun -n 2 gpugap run ")
    assert_well_drawn(page)


def test_the_answer_opens_the_page_and_links_to_the_catalogue(report):
    files = [DATA / "corpus" / f"suppression-{side}.h5.xz" for side in ("cpu", "gpu")]
    page = report(*files)
    assert compare(*files)[0]["diagnosis"]["action"] in page.inner_text(".answer")
    assert page.locator(".answer").bounding_box()["y"] < page.locator(".cards").bounding_box()["y"]
    entry = page.inner_text(page.get_attribute(".answer a", "href"))
    assert "sync_bound" in entry
    assert "drains the GPU" in entry
    assert "gpu_idle_s" not in page.text_content("#detail")
    assert_well_drawn(page)


def test_a_single_runs_chart_has_the_time_without_a_name(report):
    page = report(DATA / "corpus" / "resonator-counters.h5.xz")
    assert re.search(r"other\s*1.92 s", page.text_content("figure.breakdown"))


def test_names_stay_text(report, tmp_path):
    name = "\"'></title></style></script><img src=x onerror=alert(1)>&amp;\u00e5<!--"
    path = tmp_path / "<b>it's.h5"
    with edited(PLANEWAVE, path) as file:
        file["job"].attrs.update(command=name, case=name, case_file=name)
        for number, run in enumerate(file["runs"].values()):
            run.attrs.update(id=f"{name}{number}", note=name)
            run["details"].attrs.update({name: name, "cpu": name})
            replace(run["ranks"], "host", [name] * len(run["ranks/host"]))
            names = list(run["routines/name"].asstr())
            replace(run["routines"], "name", [each.replace("mix_rho", name) for each in names])
    page = report(path)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert name in page.title()
    assert name in page.inner_text("h1")
    assert name in page.locator("td.name").all_text_contents()
    assert "<b>it'\\''s.h5'" in page.locator("pre.command").last.inner_text()
    assert_well_drawn(page)


def test_print_opens_every_comparison_and_keeps_shades_apart(report):
    page = report(PLANEWAVE)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    assert page.locator(".waterfall:visible").count() == len(compare(PLANEWAVE))
    legend = page.locator(".heat-map").first.locator("svg > rect")
    fills = legend.evaluate_all("all => all.map(each => getComputedStyle(each).fill)")
    greys = [np.dot(np.array(re.findall(r"\d+", f), float), [0.3, 0.59, 0.11]) for f in fills]
    assert len(greys) == 6
    assert all(lighter - darker > 12 for lighter, darker in pairwise(greys))


@pytest.mark.parametrize("path", sorted(DATA.glob("*.h5")), ids=lambda path: path.stem)
def test_stored_results_are_well_drawn(report, path):
    assert_well_drawn(report(path))


@needs_shared
@pytest.mark.parametrize("code", ["qe", "cp2k", "gromacs", "lammps", "vasp"])
def test_real_logs_are_well_drawn(report, code):
    page = report(*sorted((SHARED / "logs" / code).iterdir())[:4])
    assert "waterfall" in figures(page)
    assert_well_drawn(page)


def test_no_file_is_replaced_unasked(tmp_path):
    gpugap("report", GPU_TABLE, cwd=tmp_path)
    assert "already exists" in gpugap("report", CPU_TABLE, cwd=tmp_path, status=2).stderr
    assert GPU_TABLE.name in (tmp_path / "report.html").read_text()
    log = shutil.copy(GPU_TABLE, tmp_path)
    assert "also an input" in gpugap("report", log, "-o", log, "--force", status=2).stderr
    assert gpugap("report", "-", "-o", "-", stdin=GPU_TABLE.read_bytes()).stdout.startswith("<!DOC")
