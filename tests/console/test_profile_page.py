"""The first page, in Chromium."""

import re
from datetime import UTC, datetime

import pytest

from tests.helpers import texts
from tests.present.lives import GHENT, JANUARY, LANDLORD, MARCH, PASSPORT, TARTU

expect = pytest.importorskip("playwright.sync_api").expect


def correct(console, line, how):
    console.row(line).get_by_role("button", name="Fix").click()
    console.button(how).click()


def test_each_line_can_be_corrected(console):
    brain = console.brain
    for text in ("My name is Nadya.", GHENT, "I work at Acme.", "I'm allergic to penicillin."):
        brain.remember(text, at=JANUARY)
    brain.remember(TARTU, at=MARCH)
    console.visit("/")
    expect(console.card("Home")).to_contain_text(f"Earlier: {GHENT} Until 5 Mar 2026")

    correct(console, "Nadya", "Edit")
    console.field("Statement").fill("My name is Nadia.")
    console.button("Save").click()
    expect(console.row("Nadia")).to_be_visible()
    correct(console, "Acme", "No longer true")
    expect(console.row("Acme")).to_have_count(0)
    correct(console, "Tartu", "Never true")
    expect(console.row("Tartu")).to_have_count(0)
    correct(console, "penicillin", "Forget")
    console.button("Forget for good").click()
    expect(console.row("penicillin")).to_have_count(0)

    assert texts(brain.profile()) == ["My name is Nadia.", GHENT]
    assert texts(brain.memories("expired")) == ["I work at Acme."]


def test_the_agenda_is_ticked_off_one_item_at_a_time(console):
    dentist = f"I have a dentist appointment on 19 March {datetime.now(UTC).year + 1}."
    for text in (PASSPORT, LANDLORD, dentist):
        console.brain.remember(text, at=JANUARY)
    console.visit("/profile")
    expect(console.row("passport")).to_contain_text("Overdue")
    console.row("passport").get_by_role("button", name="Done").dblclick(delay=150)
    expect(console.row("passport")).to_have_count(0)
    console.card("Coming").get_by_role("button", name="Cancelled").click()
    expect(console.card("Coming")).to_contain_text("Nothing is planned.")
    assert [each.progress for each in console.brain.memories(None)] == ["done", "open", "cancelled"]
    console.button("Undo").click()
    expect(console.card("Coming")).to_contain_text(dentist)


def test_a_possible_change_is_marked_everywhere_and_settled_in_place(console):
    earlier = console.brain.pin(console.brain.remember(GHENT, at=JANUARY).id)
    console.brain.remember(TARTU, at=MARCH)
    later_first = re.compile(f"{TARTU}.*Possible change from{GHENT}")
    for view in ("/memories", "/recall?q=Ghent", "/profile"):
        console.visit(view)
        expect(console.row("Ghent").first).to_contain_text(later_first)
    console.visit(f"/memories/{earlier.id}")
    expect(console.main).to_contain_text(f"Possibly changed to{TARTU}")
    console.button("The later is wrong").click()
    expect(console.main).not_to_contain_text(TARTU)
    console.button("Undo").click()
    expect(console.main).to_contain_text(TARTU)

    console.visit("/profile")
    console.button("It changed").click()
    expect(console.card("Home")).to_contain_text(f"Earlier: {GHENT}")
    console.visit("/entities")
    expect(console.main.locator(".edge.past")).to_have_text("former residence")
    console.main.locator(".node.past").click()
    expect(console.card("No longer true")).to_contain_text(GHENT)
