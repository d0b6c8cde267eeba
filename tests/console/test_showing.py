"""A screen says what is so, and things can be found on it."""

import re

import pytest

from tests.console.browsing import ON_BOTH_DATABASES
from tests.console.story import fail_a_job, put, say
from tests.present.lives import GHENT, JANUARY, MARCH, TARTU
from winnowed.domain.ids import new_id

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = ON_BOTH_DATABASES


def add(console, text):
    console.button("Add a memory").click()
    console.field("Statement").fill(text)
    console.button("Remember").click()


def test_pressing_recall_again_asks_again(console):
    console.visit("/recall")
    console.field("Question").fill("bees")
    console.button("Recall").click()
    expect(console.main).to_contain_text("Nothing stored bears on this")
    console.brain.remember("I keep bees.")
    console.button("Recall").click()
    expect(console.card("Ranking")).to_contain_text("I keep bees.")


def test_failed_jobs_are_counted_owned_up_to_and_followed_to_their_end(console):
    error = f"The model timed out on {new_id('msg')}. Raise `llm_timeout`, or run `winnowed retry`."
    for session_id in ("first", "second"):
        fail_a_job(console.brain, session_id, error)
    console.visit("/episodes/first")
    expect(console.card("Memories from it")).to_contain_text("Reading it failed")
    expect(console.main).not_to_contain_text("Nothing new was kept")
    console.visit("/health")
    expect(console.card("Jobs")).to_contain_text("2 failed")
    expect(console.row("first").locator(".failure")).to_have_text(
        "The model timed out on this message."
    )
    console.button("Retry all").click()
    expect(console.card("Jobs").locator(".chip")).to_have_text(["Done", "Done"])
    expect(console.main).to_contain_text(re.compile(r"Jobs waiting0\s*Jobs failed0"))


def test_coming_back_to_the_window_shows_what_an_agent_wrote(console):
    console.visit("/memories")
    console.brain.remember("I keep bees.")
    console.page.evaluate("dispatchEvent(new FocusEvent('focus'))")
    expect(console.row("bees")).to_be_visible()


def test_drift_admits_that_nothing_was_measured(console):
    put(console.brain, "I keep bees.")
    console.visit("/health")
    console.button("Measure drift").click()
    expect(console.notice).to_contain_text("Nothing could be measured")


def test_a_continued_conversation_is_marked_and_dated_by_its_end(console):
    say(console.brain, "I keep bees in the garden.", at=JANUARY)
    console.brain.reflect("chat")
    say(console.brain, "I also play the cello.", at=MARCH)
    console.visit("/episodes")
    expect(console.row("2 messages")).to_contain_text(re.compile("Mar 2026.*1 message came after"))
    console.button("Summarise again").click()
    expect(console.row("2 messages")).not_to_contain_text("Continued")


def test_an_addition_says_what_it_replaced_or_disputed(console):
    home = console.brain.remember(GHENT, at=JANUARY)
    console.visit("/memories")
    add(console, TARTU)
    expect(console.notice).to_contain_text(f"It replaces “{GHENT}”")
    console.brain.pin(console.brain.get(home.id).superseded_by)
    add(console, "I moved to Porto.")
    expect(console.notice).to_contain_text(f"waits for review, as a possible change from “{TARTU}”")


def test_the_preview_reads_unlabelled_text_and_keeps_no_withdrawal(console):
    console.brain.remember("I have asthma.", at=JANUARY)
    console.visit("/pipeline/preview")
    console.main.get_by_role("textbox").fill(
        "I'm allergic to kiwis.\nAssistant: Noted!\nUser: Please forget that I have asthma."
    )
    console.button("See what is kept").click()
    expect(console.row("kiwis")).to_contain_text("New")
    expect(console.main).to_contain_text("1 of 3 candidates would be kept, with 1 request to")
    assert console.brain.stats().messages == 0


def test_conversations_and_dropped_items_are_searched(console):
    brain = console.brain
    say(brain, "Hi!", "Where can I buy a crêpe pan?", session_id="a", at=JANUARY)
    say(brain, "What is a good tent?", session_id="b", at=MARCH, metadata={"title": "Camping"})
    console.visit("/episodes")
    titles = console.main.get_by_role("heading", level=2)
    expect(titles).to_have_text(["Camping", "Where can I buy a crêpe pan?"])
    console.field("Search").fill("camping TENT")
    expect(titles).to_have_text(["Camping"])

    console.visit("/pipeline")
    dropped = console.card(re.compile("^Dropped$")).locator(".statement")
    console.field("From").fill("2026-02-01")
    expect(dropped).to_have_text(["What is a good tent?"])
    console.field("From").fill("")
    console.field("Search").fill("crepe")
    expect(dropped).to_have_text(["Where can I buy a crêpe pan?"])


def test_going_back_keeps_the_filters_and_the_place(console):
    put(console.brain, "I keep bees.", *(f"Locker {n} is free." for n in range(40)))
    console.visit("/memories?q=locker")
    console.button("Show more").click()
    last = console.main.get_by_role("link", name="Locker 0 is free.")
    for back in (console.main.locator("a.back").click, console.page.go_back):
        last.click()
        expect(console.card("Versions")).to_be_visible()
        back()
        expect(last).to_be_in_viewport()
        expect(console.field("Search")).to_have_value("locker")


def test_search_finds_tags_and_people_of_the_past(console):
    brain = console.brain
    brain.remember("I keep bees.", tags=["Hobbys-Été"])
    brain.end(brain.remember("My manager is Priya Nair.").id)
    console.visit("/memories?q=%23hobbys-ete")
    expect(console.main.locator(".statement")).to_have_text(["I keep bees."])
    console.visit("/entities?q=priya")
    expect(console.row("Priya Nair").locator(".dot.person")).to_be_visible()


def test_a_refusal_has_no_id_and_the_screen_catches_up(console):
    memory = console.brain.remember("I keep bees.")
    console.visit("/memories")
    console.brain.update(memory.id, "I keep goats.")
    console.button("Pin").click()
    expect(console.notice).to_have_text(
        "Cannot pin this memory: it is superseded. Use its later version."
    )
    expect(console.row("goats")).to_be_visible()
    console.expect_refusals()
