"""What agents found out, in Chromium."""

import re

import pytest

from tests.console.browsing import ON_BOTH_DATABASES
from tests.console.story import run_the_tests
from winnowed.api.internal import internal

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = ON_BOTH_DATABASES

FLUSH = "The export drops its last row unless the writer is flushed."


def test_a_lesson_is_listed_with_what_it_cites_and_leads_to_the_work(console):
    run_the_tests(console.brain.scoped(project="shop"))
    console.brain.remember("I have a piano lesson on Mondays.", tags=["lesson"])
    console.visit("/lessons")
    row = console.main.get_by_role("listitem")
    expect(row).to_have_text([re.compile("^pytest failed.*in shop.*What workeduv run pytest")])
    console.field("Kind").select_option(label="Dead end")
    expect(console.main).to_contain_text("No lesson matches")
    console.field("Kind").select_option(label="Build and test")

    row.get_by_role("link").click()
    speakers = console.card("Where it came from").locator(".speaker")
    expect(speakers).to_have_text(["You", "Command", "Failed", "Command", "Output"])
    console.main.locator("a.back").click()
    expect(console.field("Kind")).to_have_value("build")
    assert [each.title for each in internal(console.brain).conversations()] == ["Run the tests."]
    assert "Agent" not in [each.name for each in internal(console.brain).entity_map().entities]


def test_a_flag_is_cleared_and_an_edited_lesson_stays_a_lesson(console):
    brain = console.brain
    brain.flag(brain.learn(FLUSH, files=["src/export.py"]).id, "its files are gone")
    console.visit("/lessons?show=flagged")
    expect(console.row("export")).to_contain_text(re.compile("Its files are gone.*src/export.py"))
    console.button("It still holds").click()
    expect(console.main).to_contain_text("No lesson matches")

    console.visit("/lessons")
    console.button("Edit").click()
    console.field("Statement").fill("Always flush the writer before you close it.")
    console.button("Save").click()
    expect(console.row("Always flush")).to_contain_text("src/export.py")
    (lesson,) = brain.lessons()
    assert lesson.text == "Agent: Always flush the writer before you close it."
    assert list(brain.profile()) == []
