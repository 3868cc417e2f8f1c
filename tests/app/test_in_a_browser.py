"""The app as a researcher uses it, in headless Chromium."""

import json
import shlex
import subprocess
import sys
from functools import partial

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
A_RUN = 240_000  # milliseconds, on a busy machine


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with served(quick_workspace(tmp_path_factory.mktemp("workspace"))) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as own:
        yield own


@pytest.fixture
def page(app, browser):
    """Any console message, error or outside request fails the test."""
    context, trouble = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(60_000)
    expect.set_options(timeout=60_000)
    for event in ("console", "weberror", "dialog"):
        context.on(event, lambda what: trouble.append(str(what)))
    context.on("request", lambda own: own.url.startswith(app.origin) or trouble.append(own.url))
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


def drop(page, file):
    with page.expect_navigation():
        page.locator("input[type=file]").set_input_files(file)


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
    kedro, *arguments = shlex.split(page.inner_text("#command"))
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
    expect(room.get_by_role("alert")).to_contain_text("columns.roles.area.unit: '°C' is no unit")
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
    page.get_by_role("link", name="my_lab").click()
    go(page, "Run")
    trained(page)
    scores = page.inner_text("#scores")

    go(page, "Explore")
    seen = []
    page.get_by_label("And, for a contour").select_option("pH")
    for name, key in [("pH", "Home"), (J, "PageDown"), (TIME, "PageDown"), ("pH", "13")]:
        with page.expect_response(lambda answer: "/prediction" in answer.url):
            if key.isdigit():
                page.get_by_role("spinbutton", name=name).fill(key)
            else:
                page.get_by_role("slider", name=f"Slide {name}").press(key)
        expect(page.locator("#prediction")).to_have_attribute("aria-busy", "false")
        fields = page.evaluate("Object.fromEntries(new FormData(conditions))")
        shown = {part: float(page.inner_text(f".{part}")) for part in ("predicted", "low", "high")}
        seen.append({name.removeprefix("value:"): own for name, own in fields.items()} | shown)
    expect(page.locator("#domain")).to_contain_text("pH 13 is outside")
    page.reload()
    assert float(page.inner_text(".predicted")) == seen[-1]["predicted"]
    assert page.locator("#nearest thead a").count() == 4
    assert fits_a_telephone(page)
    pd.DataFrame(seen).to_csv(tmp_path / "seen.csv", index=False)

    go(page, "Decide")
    page.locator("#wishes summary").first.press("Enter")
    page.get_by_role("group", name="Pollutant").get_by_label("Hold at").select_option("Phenol")
    ph = page.get_by_role("group", name="pH", exact=True)
    ph.get_by_label("From").fill("11")
    ph.get_by_label("To", exact=True).fill("12")
    press(page, "Find the best conditions")
    expect(ph.get_by_role("alert")).to_contain_text("optimization.bounds.pH: 11 to 12 lies outside")
    ph.get_by_label("From").fill("6")
    ph.get_by_label("To", exact=True).fill("")
    page.get_by_role("group", name="Charge (Ah/L)").get_by_label("Goal").select_option("minimize")
    press(page, "Find the best conditions")
    expect(page.locator("#trade-off img")).to_be_visible(timeout=A_RUN)
    assert "--pipelines optimization,reporting" in page.inner_text("#command")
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
        drop(page, sheet)
    _, _, runs, best, *_ = page.locator("#rounds tr").last.locator("td").all_inner_texts()
    assert (int(runs), float(best)) == (5, pytest.approx(results.max(), abs=0.01))
    assert fits_a_telephone(page)
    press(page, "Run the study")
    trained(page)
    assert "sources" not in page.inner_text("#scores")
    go(page, "Next round")
    assert downloaded(page, "Download the run sheet", tmp_path).name == "round_3.xlsx"

    text = study.read_text("utf-8")
    assert load_yaml(text)["data"]["path"] == ["my lab.xlsx", "round_2_2.xlsx"]
    assert all(comment in text for comment in comments)
    assert "seed: 3  # my own" in text
    assert workbook.read_bytes() == (study.parent / "my lab.xlsx").read_bytes() == before


def test_from_no_data_to_a_run_sheet_and_its_optimum(app, page, tmp_path):
    page.get_by_role("link", name="Plan a design").press("Enter")
    page.get_by_label("Name of the study").fill("First plan")
    page.get_by_label("Result, with its unit").fill(REMOVAL)
    for number, factor in enumerate([("pH", 9, 3), (J, 5, 45), (TIME, 20, 60)], 1):
        group = page.get_by_role("group", name=f"Factor {number}")
        for label, value in zip(["Name and unit", "Lowest", "Highest"], factor, strict=True):
            group.get_by_label(label).fill(str(value))
    press(page, "More factors")
    press(page, "Make the run sheet")
    first = page.get_by_role("group", name="Factor 1")
    expect(first.get_by_role("alert")).to_contain_text("write it as [low, high]: 9 is above 3")
    assert fits_a_telephone(page)
    first.get_by_label("Lowest").fill("3")
    first.get_by_label("Highest").fill("9")
    press(page, "Make the run sheet")
    expect(page.get_by_role("main")).to_contain_text(
        "a Box-Behnken design of 3 factors and 15 runs"
    )
    sheet = downloaded(page, "Download the run sheet", tmp_path)
    runs = read_excel(sheet)
    command = [sys.executable, "-m", "redoxlab", "design", "lab/First_plan/First_plan.yml"]
    again = ["--params", f"data.path={tmp_path / 'again.xlsx'}"]
    subprocess.run(command + again, cwd=app.root, check=True, capture_output=True)
    assert runs.equals(read_excel(tmp_path / "again.xlsx"))

    noise = np.random.default_rng(0).normal(0, 1, len(runs))
    runs[REMOVAL] = (box_truth(runs.assign(**{"Salt (g/L)": 1.6})) + noise).round(1)
    runs.to_excel(sheet, index=False)
    drop(page, sheet)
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
    page.get_by_label("Encoding").fill("gbk")
    press(page, "Read it again")
    page.get_by_label("去除率").check()
    press(page, "Check the table")
    expect(page.locator("summary:has(.target) b")).to_have_text("去除率（%）")


def test_an_example_is_a_copy_and_a_failed_run_shows_the_terminals_message(app, page):
    bundled = (app.root / "conf/studies/mfc_power.yml").read_bytes()
    press(page, "Microbial fuel cell, by anolyte concentration")
    study = app.root / "lab/mfc_power/mfc_power.yml"
    study.write_text(study.read_text("utf-8") + "modelling: {forms: rate}\n")
    press(page, "Run the study")
    expect(page.get_by_role("alert")).to_contain_text("modelling.forms: none of", timeout=A_RUN)
    assert (app.root / "conf/studies/mfc_power.yml").read_bytes() == bundled
