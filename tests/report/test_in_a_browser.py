"""The report as a reader meets it, in headless Chromium."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.helpers import quick, scattered, treatments
from tests.lab import Lab

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror=alert(1)>"
A4_PIXELS = 673  # between the margins


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def opened(browser):
    """Opens a run's report. Any console message, error or request fails the test."""
    context, trouble = browser.new_context(viewport={"width": 1280, "height": 720}), []

    def opened(lab):
        page, address = context.new_page(), (lab.latest / "report.html").as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("request", lambda asked: asked.url == address or trouble.append(asked.url))
        page.goto(address)
        return page

    yield opened
    context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    frame = treatments().replace("Dye", HOSTILE).rename(columns={"y": "Removal (%)"})
    frame.loc[0, "pH"] = np.nan
    frame.loc[7, "Removal (%)"] = 640
    lab = Lab(tmp_path_factory.mktemp("lab"), frame, targets={"Removal (%)": {"kind": "removal"}})
    lab.run("validation.test_size=0.1,seed=1")
    return lab


def on_show(page):
    """The panel's conditions and its answer, as the reader sees them."""
    held = [text.rsplit(": ", 1) for text in page.locator("#what-if-held li").all_inner_texts()]
    moved = page.locator("#what-if-input option:checked").inner_text()
    return dict(held) | {
        moved: page.inner_text("#what-if-setting"),
        "shown": float(page.inner_text("#what-if-results .predicted")),
        "shown low": float(page.inner_text("#what-if-results .low")),
        "shown high": float(page.inner_text("#what-if-results .high")),
        "flag": page.inner_text("#what-if-domain"),
    }


def test_the_what_if_panel_shows_what_the_prediction_pipeline_gives(lab, opened):
    page, seen = opened(lab), []
    optima = lab.csv("optima.csv")
    page.get_by_role("heading", name="What if").click()
    page.get_by_label("Start from").select_option(index=0)
    assert on_show(page)["shown"] == pytest.approx(optima["Removal (%) predicted"][0], abs=0.006)
    for start in (0, len(optima), len(optima) + 30):  # the second has a blank
        page.get_by_label("Start from").select_option(index=start)
        for name in ("Time (min)", "pH", "Pollutant"):
            page.get_by_label("Move").select_option(label=name)
            for key in ("ArrowLeft", "ArrowLeft", "End"):
                page.get_by_label("To", exact=True).press(key)
                seen.append(on_show(page))
    pd.DataFrame(seen).replace("blank", "").to_csv(lab.folder / "seen.csv", index=False)
    lab.run(
        f"prediction.path={lab.folder / 'seen.csv'},validation.test_size=0.1,seed=1", "prediction"
    )
    rows = lab.csv("predictions.csv")
    for shown, column in [("shown", "predicted"), ("shown low", "low"), ("shown high", "high")]:
        assert list(rows[shown]) == pytest.approx(list(rows[f"Removal (%) {column}"]), rel=6e-4)
    assert rows["shown"].nunique() > 10
    assert set(rows["in_domain"]) == {True, False}
    flags = ("Outside the data: " + rows["domain_note"] + ".").fillna("Within the data.")
    assert list(rows["flag"]) == list(flags)
    assert HOSTILE in set(rows["Pollutant"])


def test_the_first_screen_answers_five_questions_with_units(lab, opened):
    page = opened(lab)
    for picture in [*page.locator("#answers img").all(), page.locator(".gauge:visible").first]:
        box = picture.bounding_box()
        assert box["y"] + box["height"] <= 720
    assert page.locator("#answers img").count() == 2
    assert len(page.inner_text("body").split()) < 600
    accuracy, drivers, best, upcoming, faults = page.locator("#answers dd").all_inner_texts()
    target = lab.summary()["targets"]["Removal (%)"]
    assert f"{target['validation']['rows']['rmse']:.3g} percentage points" in accuracy
    assert f"depends most on {next(iter(target['importance']))}" in drivers
    assert "associations, not causes" in drivers
    assert "(90 % interval" in best
    assert f"Time (min) {lab.csv('next_experiments.csv')['Time (min)'][0]:g}" in upcoming
    assert "640 is physically impossible" in faults
    for link in page.locator("a").all():
        link.click()
        assert page.locator(f"details[open] {link.get_attribute('href')}").count() == 1


def test_the_reader_chooses_a_case_and_the_most_run_comes_first(lab, opened):
    page, given = opened(lab), ["Pollutant", "Initial conc (mg/L)"]
    most_run = pd.read_csv(lab.table).drop(7).value_counts(given).index[0]
    name = "{}, {:g} mg/L".format
    picker = page.get_by_label("Choose your case")
    assert picker.input_value() == name(*most_run)
    page.get_by_role("heading", name="What if").click()
    for _, row in lab.csv("optima.csv").iterrows():
        picker.select_option(name(*row[given]))
        predicted = row["Removal (%) predicted"]
        assert f"predicted {predicted:.3g} %" in page.inner_text(".advice:visible")
        assert f"pH {row['pH']:g}" in page.locator(".gauge:visible span").all_inner_texts()
        assert on_show(page)["shown"] == pytest.approx(predicted, abs=0.006)


def test_after_back_the_boxes_and_the_numbers_are_of_one_case(lab, opened):
    page = opened(lab)
    page.get_by_label("Choose your case").select_option(index=0)
    page.get_by_role("heading", name="What if").click()
    page.get_by_label("Start from").select_option(index=9)
    page.get_by_label("Move").select_option(label="pH")
    page.goto("about:blank")
    page.go_back()
    page.locator("#what-if").evaluate("heading => heading.closest('details').open = true")
    after_back = on_show(page)
    page.get_by_label("Start from").dispatch_event("change")
    assert on_show(page) == after_back
    chosen = page.get_by_label("Choose your case").input_value()
    assert page.locator("[data-case]:visible").get_attribute("data-case") == chosen
    moved = page.locator("#what-if-input option:checked").inner_text()
    assert page.locator("#what-if-results .axis").all_text_contents() == [moved, "Removal (%)"]


def test_on_a_narrow_screen_rows_keep_their_names_and_figures_grow(lab, opened):
    page = opened(lab)
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelectorAll('details').forEach((section) => section.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    table = page.locator(".scroll:has(.runs)").first
    assert table.evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 0
    assert table.locator("tbody th").first.bounding_box()["x"] >= 0
    starts = page.locator("#what-if-start optgroup").first.locator("option").all_inner_texts()
    assert {start[:6] for start in starts} == {"Phenol", HOSTILE[:6]}
    page.locator(".section .enlarge").first.press("Enter")
    assert page.locator("#enlarged img").bounding_box()["width"] > 2 * 390
    page.keyboard.press("Escape")
    assert page.locator("#enlarged").is_hidden()


def test_with_two_goals_the_answer_its_link_and_the_panel_are_of_the_compromise(opened, tmp_path):
    frame = scattered(lambda a, b: 5 * a + b)
    frame["z"] = 100 - frame["a"] ** 2 + frame["b"]
    goals = {name: {"goal": "maximize"} for name in "yz"}
    lab = Lab(tmp_path, frame, targets=goals, modelling=quick("quadratic"))
    lab.run()
    page, (compromise,) = opened(lab), lab.csv("pareto.csv").query("compromise")["y predicted"]
    assert f"The compromise gives y {compromise:.3g}" in page.inner_text(".advice")
    page.get_by_role("link", name="Which conditions are best?").click()
    assert f"{compromise:.3g}" in page.inner_text("details[open] .result")
    page.get_by_role("heading", name="What if").click()
    assert page.locator("#what-if-start option:checked").inner_text() == "Compromise"
    assert on_show(page)["shown"] == pytest.approx(compromise, rel=6e-4)


def test_nothing_runs_off_a_printed_page(lab, opened):
    page = opened(lab)
    page.set_viewport_size({"width": A4_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".section:not([open])").count() == 0
    sizes = "cells => cells.map((cell) => parseFloat(getComputedStyle(cell).fontSize))"
    assert min(page.locator("td, th, small").evaluate_all(sizes)) >= 8 * 96 / 72 - 0.01
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_PIXELS


def test_300_inputs_still_give_a_readable_page(opened, tmp_path):
    frame = scattered(lambda a, b: 5 * a + b, 150)
    noise = np.random.default_rng(1).uniform(0, 10, (150, 298)).round(2)
    frame = frame.join(pd.DataFrame(noise).add_prefix("Absorbance at wavelength "))
    settings = {"modelling": quick("lightgbm") | {"forms": "plain"}, "validation": {"folds": 3}}
    lab = Lab(tmp_path, frame, targets=["y"], **settings)
    lab.run("optimization.swarm.iterations=2,optimization.batch_size=0")
    page = opened(lab)
    assert len(page.inner_text("#answers").split()) < 900
    assert len(lab.summary()["targets"]["y"]["importance"]) == 300
    assert page.locator("figure").count() < 22
    assert page.locator("#what-if-input option").count() == 24
    assert "only the 24 leading are drawn" in page.text_content("body")


def test_the_chosen_case_is_linked_to_and_outlasts_a_reload_and_is_printed(opened, tmp_path):
    frame = treatments(160).assign(Pollutant=lambda f: f["Pollutant"] + (f.index % 2).astype(str))
    lab = Lab(tmp_path, frame)
    lab.run()
    page = opened(lab)
    last = (
        page.locator("#conditions")
        .locator("xpath=ancestor::details")
        .locator("[data-of-case]")
        .last
    )
    name = last.get_attribute("data-of-case")
    page.get_by_label("Choose your case").select_option(name)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert last.is_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not last.is_visible()
    page.locator("a[href='#conditions']").click()
    expect(last).to_be_in_viewport()
    page.reload()
    expect(page.get_by_label("Choose your case")).to_have_value(name)
    expect(last).to_be_in_viewport()
