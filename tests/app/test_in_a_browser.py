"""Tests the app as a researcher uses it, in headless Chromium."""

import json
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from redoxlab.project.yaml_text import load_yaml
from tests.browser import chromium
from tests.helpers import TIME, J, box_truth, treated, treatments
from tests.served import quick_workspace, served

pytestmark = pytest.mark.slow

REMOVAL = "Removal (%)"
HOSTILE = "<img src=x onerror=alert(1)>"
read_excel = partial(pd.read_excel, engine="calamine")
SIMULATED = Path(__file__).parent / "simulated"
A_RUN = 240_000  # milliseconds, on a busy machine


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(quick_workspace(tmp_path_factory.mktemp("workspace"))) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(app, browser):
    """Any console message, error or outside request fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 800}, locale="de-DE")
    trouble = []
    context.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    for event in ("console", "weberror"):
        context.on(event, lambda what: trouble.append(str(what)))
    context.on("dialog", lambda box: box.type == "beforeunload" or trouble.append(box.message))
    context.on("request", lambda sent: sent.url.startswith(app.origin) or trouble.append(sent.url))
    page = context.new_page()
    page.goto(app.address)
    yield page
    context.close()
    assert trouble == []


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).press("Enter")


def go(page, step):
    with page.expect_navigation():
        page.get_by_role("navigation").get_by_role("link", name=step).press("Enter")


def drop(page, *files):
    """Drags the files from outside the window, as the system does."""
    zone, system = page.locator(".drop"), page.context.new_cdp_session(page)
    zone.scroll_into_view_if_needed()
    box, data = zone.bounding_box(), {"items": [], "files": list(map(str, files))}
    event = {"x": box["x"] + 30, "y": box["y"] + 30, "data": data | {"dragOperationsMask": 1}}
    with page.expect_navigation():
        for kind in ("dragEnter", "dragOver", "drop"):
            system.send("Input.dispatchDragEvent", event | {"type": kind})


def bring(page, file):
    drop(page, file)
    press(page, "Save this change")


def cell(page, row, column):
    return page.locator(f"[data-row='{row}'] td").nth("ABCDEFGH".index(column))


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    return file


def trained(page):
    expect(page.locator("#scores")).to_be_visible(timeout=A_RUN)


def fits_a_telephone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1280, "height": 800})
    return width <= 390


def by_kedro(app, page, folder, more=""):
    """Runs the command that the page shows, with an empty cache. Gives its `latest`."""
    go(page, "Files and changes")
    kedro, *arguments = shlex.split(page.text_content("#command"))
    command = [sys.executable, "-m", kedro, "run", "--params", f"{arguments[-1]},{more}"]
    command += ["--params", f"output_dir={folder}"]
    done = subprocess.run(command, cwd=app.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return next(folder.glob("*/latest"))


def test_from_a_workbook_to_a_second_round(app, page, tmp_path):
    frame = treatments(90).rename(columns={"y": REMOVAL}).replace("Dye", HOSTILE)
    frame["Room (C)"] = np.random.default_rng(1).choice([20, 22, 24], len(frame))
    frame.loc[7, REMOVAL] = 640
    frame.to_excel(workbook := tmp_path / "my lab.xlsx", index=False)
    before = workbook.read_bytes()
    assert fits_a_telephone(page)
    drop(page, workbook)
    press(page, "Check the table")
    expect(page.get_by_role("alert")).to_have_text("Choose at least one result.")
    page.get_by_label(REMOVAL, exact=True).press("Space")
    press(page, "Check the table")

    assert page.locator("td.fault-mark").first.inner_text().startswith("640")
    study = app.root / "lab/my_lab/my_lab.yml"
    study.write_text(study.read_text("utf-8") + "seed: 3  # my own\n", "utf-8")
    comments = [line.partition("#")[2] for line in study.read_text("utf-8").splitlines()]
    room = page.locator(".column", has_text="Room (C)")
    room.locator("summary").press("Enter")
    room.get_by_label("It measures").select_option("area")
    with page.expect_navigation():
        room.get_by_role("button").press("Enter")
    expect(room.get_by_role("alert")).to_contain_text("'°C' is no unit")
    room.get_by_label("It measures").select_option("")
    room.get_by_label("Role").select_option("unused")
    with page.expect_navigation():
        room.get_by_role("button").press("Enter")
    expect(room.locator(".role")).to_have_text("Not used")
    assert fits_a_telephone(page)

    press(page, "Run the study")
    press(page, "Cancel")
    expect(page.get_by_role("status")).to_contain_text("cancelled")
    assert not list(app.root.glob("data/my_lab-*/runs/*.json"))
    press(page, "Run the study")
    expect(page.locator("progress")).to_have_count(4)
    page, closed = page.context.new_page(), page
    closed.close()
    page.goto(app.address)
    page.get_by_role("link", name="my_lab", exact=True).click()
    go(page, "Run")
    trained(page)
    scores = page.inner_text("#scores")

    go(page, "Explore")
    seen = []
    page.get_by_label("And, for a contour").select_option("pH")
    for name, key in [("pH", "Home"), (J, "PageDown"), (TIME, "PageDown"), ("pH", "13")]:
        with page.expect_response(lambda answer: "/prediction" in answer.url):
            if key.isdigit():
                page.get_by_role("textbox", name=name, exact=True).fill(key)
            else:
                page.get_by_role("slider", name=f"Slide {name}").press(key)
        expect(page.locator("#prediction")).to_have_attribute("aria-busy", "false")
        fields = page.evaluate("Object.fromEntries(new FormData(conditions))")
        shown = {part: float(page.inner_text(f".{part}")) for part in ("predicted", "low", "high")}
        seen.append({name.removeprefix("value:"): value for name, value in fields.items()} | shown)
    expect(page.locator("#domain")).to_contain_text("pH 13 is outside")
    page.reload()
    assert float(page.inner_text(".predicted")) == seen[-1]["predicted"]
    expect(page.locator("#moved")).to_be_visible()
    assert page.locator("#nearest thead a").count() == 4
    assert fits_a_telephone(page)
    pd.DataFrame(seen).to_csv(tmp_path / "seen.csv", index=False)

    go(page, "Decide")
    page.locator("#goals summary").first.press("Enter")
    page.get_by_role("group", name="Pollutant").get_by_label("Hold at").select_option("Phenol")
    ph = page.get_by_role("group", name="pH", exact=True)
    ph.get_by_label("From").fill("11")
    ph.get_by_label("To", exact=True).fill("12")
    press(page, "Find the best conditions")
    expect(ph.get_by_role("alert")).to_contain_text("pH: 11 to 12 lies outside")
    ph.get_by_label("From").fill("6")
    ph.get_by_label("To", exact=True).fill("")
    page.get_by_role("group", name="Charge (Ah/L)").get_by_label("Goal").select_option("minimize")
    press(page, "Find the best conditions")
    expect(page.locator("#trade-off img")).to_be_visible(timeout=A_RUN)
    expect(page.locator("#limits")).to_contain_text("Phenol")
    assert len(list(app.root.glob("data/my_lab-*/06_models/model/*"))) == 1
    advice = page.locator("#best .gauge span").all_inner_texts()
    assert fits_a_telephone(page)

    latest = by_kedro(app, page, tmp_path / "out")
    summary = json.loads((latest / "summary.json").read_bytes())
    assert f"RMSE {summary['targets'][REMOVAL]['validation']['rows']['rmse']:.3g};" in scores
    front = pd.read_csv(latest / "pareto.csv").query("compromise")
    assert set(front["Pollutant"]) == {"Phenol"}
    assert front["pH"].min() >= 6
    assert any(
        {f"{REMOVAL} {row[f'{REMOVAL} predicted']:.3g}", f"pH {row['pH']:g}"} <= set(advice)
        for _, row in front.iterrows()
    )
    command = [sys.executable, "-m", "kedro", "run", "--pipelines", "prediction", "--params"]
    asked = f"study={study},output_dir={tmp_path / 'out'},prediction.path={tmp_path / 'seen.csv'}"
    subprocess.run([*command, asked], cwd=app.root, check=True, capture_output=True)
    rows = pd.read_csv(latest / "predictions.csv")
    for part in ("predicted", "low", "high"):
        assert list(rows[part]) == pytest.approx(list(rows[f"{REMOVAL} {part}"]), rel=6e-4)
    assert rows["predicted"].nunique() == 4

    go(page, "Next round")
    sheet = downloaded(page, "Download the run sheet", tmp_path)
    batch, theirs = read_excel(sheet), pd.read_csv(latest / "next_experiments.csv")
    assert batch[["pH", J, TIME]].astype(float).equals(theirs[["pH", J, TIME]].astype(float))
    assert "Trade-off" in downloaded(page, "Download the report", tmp_path).read_text("utf-8")
    assert "Optima" in read_excel(downloaded(page, "Download the workbook", tmp_path), None)
    drop(page, sheet)
    expect(page.get_by_role("alert")).to_contain_text("has no results yet")
    results = treated(batch).round(2)
    for filled in (results.mask(results.index > 2), results):  # the second takes the first's place
        batch.assign(**{REMOVAL: filled}).to_excel(sheet, index=False)
        bring(page, sheet)
    _, _, runs, best, *_ = page.locator("#rounds tr").last.locator("td").all_inner_texts()
    assert (int(runs), float(best)) == (5, pytest.approx(results.max(), abs=0.01))
    assert fits_a_telephone(page)
    press(page, "Run the study")
    trained(page)
    assert "sources" not in page.inner_text("#scores")
    go(page, "Next round")
    assert downloaded(page, "Download the run sheet", tmp_path).name == "round_3.xlsx"

    text = study.read_text("utf-8")
    assert load_yaml(text)["data"]["path"] == ["my lab.xlsx", "round_2_2/round_2.xlsx"]
    assert all(comment in text for comment in comments)
    assert "seed: 3  # my own" in text
    assert workbook.read_bytes() == (study.parent / "my lab.xlsx").read_bytes() == before


def test_from_no_data_to_a_run_sheet_and_its_optimum(app, page, tmp_path):
    page.get_by_role("link", name="Plan a design").press("Enter")
    page.get_by_label("Name of the study").fill("First plan")
    planning = page.url
    page.get_by_label("Result, with its unit").fill(REMOVAL)
    for number, factor in enumerate([("pH", 9, 3), (J, 5, 45), (TIME, 20, 60)], 1):
        group = page.get_by_role("group", name=f"Factor {number}")
        for label, value in zip(["Name and unit", "Lowest", "Highest"], factor, strict=True):
            group.get_by_label(label).fill(str(value))
    press(page, "More factors")
    press(page, "Make the run sheet")
    first = page.get_by_role("group", name="Factor 1")
    expect(first.get_by_role("alert")).to_contain_text(
        "The lowest, 9, must be below the highest, 3."
    )
    assert fits_a_telephone(page)
    first.get_by_label("Lowest").fill("3,0")
    first.get_by_label("Highest").fill("9")
    press(page, "Make the run sheet")
    expect(page.get_by_role("main")).to_contain_text(
        "a Box-Behnken design of 3 factors and 15 runs"
    )
    page.goto(planning)
    expect(page.get_by_role("heading", level=1)).to_have_text("Change the plan")
    press(page, "Make the run sheet")
    assert len(list(app.root.glob("lab/First_plan*/*.xlsx"))) == 1
    sheet = downloaded(page, "Download the run sheet", tmp_path)
    runs = read_excel(sheet)
    command = [sys.executable, "-m", "redoxlab", "design", "lab/First_plan/First_plan.yml"]
    again = ["--params", f"data.path={tmp_path / 'again.xlsx'}"]
    subprocess.run(command + again, cwd=app.root, check=True, capture_output=True)
    assert runs.equals(read_excel(tmp_path / "again.xlsx"))

    noise = np.random.default_rng(0).normal(0, 1, len(runs))
    runs[REMOVAL] = (box_truth(runs.assign(**{"Salt (g/L)": 1.6})) + noise).round(1)
    runs.to_excel(sheet, index=False)
    bring(page, sheet)
    press(page, "Run the study")
    trained(page)
    expect(page.locator("#scores")).to_contain_text("Box-Behnken")
    go(page, "Decide")
    assert float(page.inner_text("#best .predicted b")) == pytest.approx(92, abs=2)
    with page.context.expect_page() as opened:
        go(page, "Run")
        page.get_by_role("link", name="Open the report").click()
    opened.value.get_by_text("What if", exact=True).click()
    expect(opened.value.locator("#what-if-results .predicted")).to_be_visible()


def test_a_question_is_answered_with_one_button(app, page, tmp_path):
    treatments(40).rename(columns={"y": "Zeta"}).to_csv(tmp_path / "zeta.csv", index=False)
    drop(page, tmp_path / "zeta.csv")
    page.get_by_label("Zeta").check()
    press(page, "Check the table")
    expect(page.locator("#questions")).to_contain_text("Is a higher 'Zeta' better?")
    press(page, "Higher")
    expect(page.locator("#questions")).to_have_count(0)
    study = load_yaml((app.root / "lab/zeta/zeta.yml").read_bytes())
    assert study["targets"] == {"Zeta": {"goal": "maximize"}}


def test_a_file_in_another_encoding_is_read_again(page, tmp_path):
    frame = treatments(40).rename(columns={"y": "去除率（%）"})
    frame.to_csv(tmp_path / "gbk.csv", index=False, encoding="gbk")
    drop(page, tmp_path / "gbk.csv")
    page.get_by_label("Language of a text file").select_option(label="Chinese")
    press(page, "Read it again")
    page.get_by_label("去除率").check()
    press(page, "Check the table")
    expect(page.locator("summary:has(.target) b")).to_have_text("去除率（%）")


def test_an_example_is_a_copy_and_a_failed_run_says_why(app, page):
    bundled = (app.root / "conf/studies/mfc_power.yml").read_bytes()
    press(page, "Microbial fuel cell, by anolyte concentration")
    study = app.root / "lab/mfc_power/mfc_power.yml"
    study.write_text(study.read_text("utf-8") + "modelling: {forms: rate}\n")
    press(page, "Run the study")
    expect(page.get_by_role("alert")).to_contain_text("None of", timeout=A_RUN)
    assert (app.root / "conf/studies/mfc_power.yml").read_bytes() == bundled


def test_workbooks_of_libreoffice_are_dropped_shown_and_taken_back(app, page):
    drop(page, SIMULATED / "saved_by_libreoffice.xlsx")
    page.get_by_label(REMOVAL, exact=True).check()
    expect(cell(page, 2, "F")).to_have_class("reading")
    press(page, "Check the table")
    study = app.root / "lab/saved_by_libreoffice/saved_by_libreoffice.yml"
    start = study.read_bytes()
    go(page, "Next round")
    drop(page, SIMULATED / "later_copy.ods")
    expect(page.locator("#summary")).to_contain_text("10 rows added, 1 cell changed")
    expect(page.locator("#changed tr").last).to_contain_text("55.5")
    assert fits_a_telephone(page)
    with page.expect_navigation():
        page.get_by_label("Round 2").uncheck()
    expect(page.get_by_role("main")).to_contain_text("not used: Round 2")
    assert study.read_bytes() == start
    with page.expect_navigation():
        page.get_by_role("button", name="Save this change").dblclick()
    go(page, "Files and changes")
    expect(page.locator("#changes li")).to_have_count(1)
    assert fits_a_telephone(page)
    for _ in range(2):  # to see what it does, and to confirm
        press(page, "Take it back")
    assert study.read_bytes() == start


def test_cells_are_pointed_at_and_an_unsaved_change_is_asked_about(app, page, tmp_path):
    lines = ["Ausbeute;;;", ";one;two;three", "0,5;11;21;31", "1,5;12;22;32", "2,5;13;23;33"]
    (file := tmp_path / "pointed.csv").write_text("\n".join(lines))
    drop(page, file)
    page.get_by_label("Or name the result").fill("Yield (%)")
    cell(page, 3, "B").drag_to(cell(page, 5, "D"))
    expect(page.get_by_label("drag over its cells")).to_have_value("B3:D5")
    press(page, "Check the table")
    page.get_by_role("group", name="Row 2").get_by_role("textbox").fill("Catalyst")
    page.get_by_role("group", name="Column A").get_by_role("textbox").fill("Dose (g/L)")
    assert fits_a_telephone(page)
    press(page, "Show what that gives")
    press(page, "Save this change")
    expect(cell(page, 2, "C")).to_have_class("condition")

    cell(page, 4, "C").click()
    page.get_by_label("Right value").fill("22,5")
    press(page, "Correct")
    expect(cell(page, 4, "C")).to_have_text("22 22.5")
    dose = page.locator(".column", has_text="Dose (g/L)")
    dose.locator("summary").click()
    dose.get_by_label("Unit").fill("mg/L")
    asked = []
    page.once("dialog", lambda box: (asked.append(box.type), box.dismiss()))
    page.get_by_role("button", name="Take it back").click()
    assert asked == ["beforeunload"]
    with page.expect_navigation():
        dose.get_by_role("button", name="Save").click()
    settings = load_yaml((app.root / "lab/pointed/pointed.yml").read_bytes())
    assert settings["data"]["corrections"] == {"pointed.csv!C4": 22.5}
    assert settings["columns"]["meanings"]["Dose (g/L)"] == {"unit": "mg/L"}
    go(page, "Results")
    assert fits_a_telephone(page)
