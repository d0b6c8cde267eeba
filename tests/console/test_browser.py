"""Each view's main flow, in Chromium. Any error that the browser logs fails its test."""

import re
import subprocess
import sys
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from tests.console.story import (
    CODING,
    change_subject,
    dispute,
    fail_a_job,
    run_the_tests,
    say,
    tell_chats,
    tell_story,
)
from winnowed.store import keys

expect = pytest.importorskip("playwright.sync_api").expect

VIEWS = (
    "profile",
    "memories",
    "lessons",
    "recall",
    "pipeline",
    "review",
    "entities",
    "episodes",
    "artifacts",
    "health",
)
AXE_VIOLATIONS = """async () =>
    (await axe.run({ preload: false, resultTypes: ["violations"] })).violations"""
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def texts(brain, **filters):
    return [memory.text for memory in brain.memories(**filters)]


def test_a_new_brain_says_what_to_do_in_every_view(console):
    for view in VIEWS:
        console.visit(f"/{view}")
        expect(console.main.locator(".empty").first).to_contain_text(re.compile(r"\w+ \w+.*\."))


def test_memories_are_searched_filtered_and_seen_as_of_a_date(console):
    tell_chats(console.brain)
    console.visit("/memories")
    expect(console.row("Lisbon").first).to_contain_text(re.compile(r"Confidence\d+%Freshness\d+%"))
    expect(console.row("Berlin")).to_have_count(0)

    console.field("True on").fill("2026-02-01")
    expect(console.row("Berlin").first).to_contain_text("Superseded")
    expect(console.row("Lisbon")).to_have_count(0)

    console.field("Search").fill("PEANUT")
    expect(console.main.get_by_role("listitem")).to_have_text([re.compile("peanut")])
    console.page.reload()
    expect(console.field("Search")).to_have_value("PEANUT")
    console.field("Type").select_option("event")
    expect(console.main).to_contain_text("No memory matches")


def test_a_long_list_comes_in_pages(console):
    change_subject(console.brain)
    console.visit("/memories")
    for shown in (60, 64):
        console.button("Show more").click()
        expect(console.main.get_by_role("listitem")).to_have_count(shown)
    assert console.main.locator(".statement").all_inner_texts() == texts(console.brain)[::-1]


def test_a_memory_is_added_edited_pinned_retracted_and_forgotten(console):
    brain = console.brain
    console.visit("/memories")
    console.button("Add a memory").click()
    console.field("Statement").fill("The standup is at nine.")
    console.button("Remember").click()
    console.button("Edit").click()
    console.field("Statement").fill("The standup is at ten.")
    console.button("Save").click()
    expect(console.row("at ten")).to_be_visible()
    assert texts(brain) == ["The standup is at ten."]

    console.button("Pin").click()
    expect(console.row("at ten")).to_contain_text("Pinned")
    console.button("Retract").click()
    expect(console.row("at ten")).to_have_count(0)
    console.button("Undo").click()
    expect(console.row("at ten")).to_be_visible()

    console.button("Forget").click()
    expect(console.page.get_by_role("dialog")).to_contain_text("This erases 2 memories")
    console.button("Cancel").click()
    assert texts(brain, pinned=True) == ["The standup is at ten."]
    console.button("Forget").click()
    console.button("Forget for good").click()
    expect(console.main).to_contain_text("No memories yet")
    assert texts(brain, status=None) == []


def test_a_memory_shows_its_source_versions_and_links(console):
    brain = console.brain
    said = [{"role": "user", "content": "I live in Berlin."}]
    brain.extract(said, at=datetime(2025, 1, 5, tzinfo=UTC))
    # Each of these emoji is one character to Python, and two to JavaScript.
    (moved,) = say(brain, "Hello there 🎉🎉! I moved to Lisbon last week. Any tips?").memories[:1]
    brain.reflect("chat")
    console.visit(f"/memories/{moved.id}")
    expect(console.main.locator("mark")).to_have_text("I moved to Lisbon last week.")
    expect(console.card("Links")).to_contain_text(re.compile("Lisbon.*Episode"))

    (old,) = brain.memories("superseded")
    console.visit(f"/memories/{old.superseded_by}")
    console.card("Versions").get_by_role("link", name="Berlin").click()
    expect(console.main.locator("mark")).to_have_text("I live in Berlin.")
    console.card("Links").get_by_role("link", name="Berlin").click()
    expect(console.card("No longer true")).to_contain_text("Berlin")


def test_the_recall_lab_shows_its_working_and_the_exact_context(console):
    tell_chats(console.brain)
    console.visit("/recall")
    console.field("Question").fill("Where do I live?")
    console.page.keyboard.press("Enter")
    best = console.card("Ranking").get_by_role("listitem").first
    expect(best).to_contain_text(re.compile(r"Lisbon.*semantic \+\d"))
    expect(console.card("candidates")).to_contain_text(re.compile("Semantic.*Keyword", re.S))
    expect(console.card("Timings")).to_contain_text(re.compile(r"\d ms"))
    block = console.brain.context("Where do I live?", budget=1000).text
    assert console.field("Context block").text_content() == block

    console.field("As of").fill("2026-02-01")
    console.button("Recall").click()
    expect(best).to_contain_text("Berlin")
    console.page.go_back()
    expect(best).to_contain_text("Lisbon")


def test_a_dropped_candidate_is_rescued(console):
    say(console.brain, "I'm allergic to peanuts. Can you suggest a quick dinner?")
    (dropped,) = console.brain.decisions(outcome="rejected")
    console.visit("/pipeline")
    expect(console.card("Stage by stage")).to_contain_text("1 of 2 candidates kept")
    console.card("Why they were dropped").get_by_role("link", name=dropped.reason).click()
    console.row("quick dinner").get_by_role("button", name="Rescue").click()
    expect(console.card("Stage by stage")).to_contain_text("2 of 2 candidates kept")
    assert len(texts(console.brain, contains="dinner")) == 1


def test_a_pasted_conversation_is_previewed_and_not_stored(console):
    console.visit("/pipeline/preview")
    console.main.get_by_role("textbox").fill("User: I'm allergic to kiwis.\nAssistant: Noted!")
    console.button("See what is kept").click()
    expect(console.row("kiwis")).to_contain_text("New")
    expect(console.row("Noted")).to_contain_text("Dropped")
    assert console.brain.stats().messages == 0


def test_conflicts_are_worked_from_the_keyboard_with_undo(console):
    brain, press = console.brain, console.page.keyboard.press
    dispute(brain, "The kiln is in the shed.", "Invoices go out on Fridays.")
    dispute(brain, "My bicycle is green.", "Priya chairs the board.")
    console.visit("/review")
    expect(console.card("Earlier")).to_contain_text("bicycle")
    for key, shown in (("j", "kiln"), ("3", "bicycle"), ("u", "kiln"), ("k", "bicycle")):
        press(key)
        expect(console.card("Earlier")).to_contain_text(shown)
        console.settle()
    assert len(brain.reviews()) == 2

    press("1")
    expect(console.card("Earlier")).to_contain_text("kiln")
    console.settle()
    press("2")
    expect(console.main).to_contain_text("Nothing to review")
    assert [review.status for review in brain.reviews(None)] == ["rejected", "kept_both"]
    assert texts(brain, status="retracted") == ["Priya chairs the board."]


def test_the_graph_is_explored_by_keyboard(console):
    tell_chats(console.brain)
    console.visit("/entities")
    graph = console.field("Entities and their relations")
    expect(graph).to_contain_text("manager")
    graph.get_by_role("link", name="Sarah Okoye").focus()
    console.page.keyboard.press("Enter")
    expect(console.card("Memories of Sarah Okoye")).to_contain_text("Tom")
    console.field("Find an entity").fill("lisb")
    expect(console.main.locator(".choices li")).to_have_text([re.compile("Lisbon")])


def test_an_entity_is_forgotten(console):
    console.brain.remember("I had lunch with Priya.")
    console.visit(f"/entities/{console.brain.entities(name='Priya')[0].id}")
    console.button("Forget").click()
    console.button("Forget for good").click()
    expect(console.main).to_contain_text("No entities yet")
    assert texts(console.brain, status=None) == []


def test_a_conversation_becomes_an_episode_with_artifacts_and_diffs(console):
    console.brain.extract(CODING, session_id="a/b?c#d%")
    console.visit("/episodes")
    console.button("Summarise").click()
    expect(console.row("4 messages")).to_contain_text(re.compile("Decided.*httpx"))
    console.row("4 messages").get_by_role("link").click()
    expect(console.card("Conversation").get_by_role("listitem")).to_have_count(4)

    console.card("Artifacts").get_by_role("link").click()
    expect(console.main.locator("ins")).to_contain_text("timeout=5")
    expect(console.main.locator("del")).not_to_contain_text("timeout")
    console.main.get_by_role("link", name="Version 1").click()
    expect(console.field("Full text")).not_to_contain_text("timeout")


def test_health_measures_drift_and_retries_a_job(console):
    change_subject(console.brain)
    job_id = fail_a_job(console.brain, "broken", "The model timed out.")
    console.visit("/health")
    expect(console.card("Growth").get_by_role("img")).to_have_accessible_name(re.compile("^64 m"))
    console.button("Measure drift").click()
    expect(console.card("Data drift")).to_contain_text("Drifting")
    expect(console.card("Data drift").locator("canvas")).to_be_visible()
    expect(console.card("Findings")).to_contain_text(
        console.brain.drift_report().findings[0].advice.replace("`", "")
    )

    expect(console.row("broken")).to_contain_text("The model timed out.")
    console.button("Retry").click()
    expect(console.button("Retry")).to_have_count(0)
    assert console.brain.job(job_id, wait=30).status == "done"


def test_a_refusal_is_shown_and_the_form_keeps_what_was_typed(console):
    console.visit("/memories/mem_missing")
    expect(console.main.get_by_role("alert")).to_contain_text("That is not here.")
    console.visit("/memories")
    console.button("Add a memory").click()
    console.field("Statement").fill("I keep bees.")
    console.field("Tags, with commas between").fill("x" * 5000)
    console.button("Remember").click()
    expect(console.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("tag")
    expect(console.field("Statement")).to_have_value("I keep bees.")
    console.page.keyboard.press("Escape")
    console.expect_refusals()


def test_markup_shows_as_text_in_every_view(console):
    brain = console.brain
    chat = [{**each, "content": each["content"].replace("Load", MARKUP)} for each in CODING]
    chat.append({"role": "user", "name": MARKUP, "content": f"I work at Acme. Is {MARKUP} safe?"})
    brain.extract(chat, session_id=MARKUP)
    brain.reflect(MARKUP)
    memory = brain.remember(f"Sarah's page is {MARKUP}", tags=[MARKUP], metadata={MARKUP: MARKUP})
    dispute(brain, f"The banner reads {MARKUP}", "Invoices go out on Fridays.")
    fail_a_job(brain, "broken", MARKUP)
    brain.learn(f"`{MARKUP}` breaks the build.", files=[MARKUP])
    brain.ingest("The keys are in the shed.", name=MARKUP, format="text")
    quoted = quote(MARKUP, safe="")
    for address in (
        "/memories",
        f"/memories?tag={quoted}",
        f"/memories/{memory.id}",
        "/recall?q=Sarah's page",
        "/pipeline",
        "/review",
        f"/entities/{brain.entities(name='Sarah')[0].id}",
        "/episodes",
        f"/episodes/{quoted}",
        "/artifacts",
        "/health",
        "/lessons",
        "/import",
    ):
        console.visit(address)
        assert "<img src=x" in console.main.inner_text(), address
        assert console.main.locator("img, script, [onerror]").count() == 0, address


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 375)])
def test_every_view_is_accessible_and_fits_the_screen(console, theme, width):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    brain, page = console.brain, console.page
    tell_story(brain)
    run_the_tests(brain)
    dispute(brain, "The kiln is in the shed.", "Invoices go out on Fridays.")
    fail_a_job(brain, "broken", "The model timed out.")
    details = [f"memories/{brain.memories()[0].id}", "episodes/coding", "recall?q=Where do I live"]
    details.append(f"lessons/{brain.lessons()[0].id}")
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 800})
    page.evaluate(axe.axe_script)
    problems = []
    for view in (*VIEWS, *details, "pipeline/preview", "import"):
        console.visit(f"/{view}")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view
        found = page.evaluate(AXE_VIOLATIONS)
        problems += [(view, each["id"], each["nodes"][0]["html"]) for each in found]
    assert page.locator("html").get_attribute("data-theme") == theme
    page.set_viewport_size({"width": 1280, "height": 800})
    assert problems == []


def test_a_read_only_key_sees_no_actions_and_a_revoked_one_is_signed_out(browser, site):
    brain = site.new_user()
    brain.remember("I keep bees.")
    key = site.key(user_id=brain.scope.user_id, read_only=True)
    with browser.new_page() as page:
        page.goto(site.url)
        for attempt, shown in (("wrong", "unknown or revoked"), (key, "bees")):
            page.get_by_label("API key").fill(attempt)
            page.keyboard.press("Enter")
            expect(page.get_by_role("main")).to_contain_text(shown)
        expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)
        assert key not in page.evaluate("document.cookie + JSON.stringify(localStorage)")

        keys.revoke(site.database, key)
        page.get_by_role("link", name="Health").click()
        expect(page.get_by_label("API key")).to_be_visible()


def test_the_ui_command_prints_a_link_that_works_once(browser, brain, store):
    brain.remember("I keep bees.")
    command = [sys.executable, "-m", "winnowed", "--store", store, "--user", "ana", "ui"]
    with subprocess.Popen([*command, "--no-open"], stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (line.split()[-1] for line in server.stdout if "http://127.0.0.1:" in line)
            first = next(links)
            with browser.new_page() as page:
                page.goto(first)
                expect(page.get_by_role("main")).to_contain_text("bees")
                assert "code" not in page.url
                page.get_by_role("button", name="Sign out").click()
                expect(page.get_by_role("main")).to_contain_text("Sign in")
                page.goto(first)
                expect(page.get_by_role("alert")).to_contain_text("has been used")
                page.goto(next(links))
                expect(page.get_by_role("main")).to_contain_text("bees")
        finally:
            server.terminate()
    assert server.returncode == 0
