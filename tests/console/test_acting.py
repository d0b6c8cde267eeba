"""An action shows its plan, happens once to what was chosen, and its undo is named."""

import re

import pytest

from tests.console.browsing import ON_BOTH_DATABASES
from tests.console.story import dispute, put, say
from tests.helpers import texts
from tests.present.lives import GHENT, JANUARY, MARCH, TARTU

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = ON_BOTH_DATABASES

TALK = "Ida: I'm allergic to kiwis.\nOtto: I play the cello.\nIda: Thanks!\nOtto: Bye!\n"
DROP = """(target, texts) => {
    const dataTransfer = new DataTransfer();
    texts.forEach((text, at) => dataTransfer.items.add(new File([text], `chat-${at}.txt`)));
    target.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""
MAIL = "From: ida@example.org\nTo: otto@example.org\nSubject: Keys\n\nThe keys are in the shed.\n"


def test_a_second_click_does_not_fall_on_the_next_row(console):
    put(console.brain, *(f"Locker {n} is free." for n in range(4)))
    console.visit("/memories")
    box = console.button("Retract").first.bounding_box()
    x, y = box["x"] + 5, box["y"] + 5
    console.page.mouse.dblclick(x, y, delay=200)
    expect(console.row("Locker")).to_have_count(3)
    console.settle()
    for _ in range(2):
        console.page.mouse.click(x, y, delay=60)
    console.settle()
    assert texts(console.brain.memories()) == ["Locker 0 is free.", "Locker 1 is free."]


def test_a_key_pressed_twice_gives_one_verdict_and_u_follows_a_rows_undo(console):
    brain, press = console.brain, console.page.keyboard.press
    dispute(brain, "The kiln is in the shed.", "Invoices go out on Fridays.")
    dispute(brain, "My bicycle is green.", "Priya chairs the board.")
    console.visit("/review")
    press("2")
    press("2", delay=100)
    console.settle()
    assert len(brain.reviews()) == 1
    console.button("Keep the later").dblclick()
    expect(console.main).to_contain_text("Last: kept the later, on “Invoices go out on Fridays.”")

    console.row("Invoices").get_by_role("button", name="Undo").click()
    expect(console.main).to_contain_text("Last: kept both")
    console.settle()
    press("u")
    expect(console.notice).to_contain_text("Undone: kept both")
    assert len(brain.reviews()) == 2


def test_an_undo_names_what_it_undoes(console):
    brain = console.brain
    memory = brain.update(brain.remember("The standup is at nine.").id, "The standup is at ten.")
    console.visit(f"/memories/{memory.id}")
    console.button("Pin").click()
    expect(console.card("Versions")).to_contain_text(re.compile(r"Undo the edit of \d"))
    console.button("Undo").click()
    expect(console.notice).to_contain_text("Undone: Pinned")
    assert [(each.id, each.pinned) for each in brain.memories()] == [(memory.id, False)]


def test_retracting_says_what_holds_again(console):
    console.brain.remember(GHENT, at=JANUARY)
    console.brain.remember(TARTU, at=MARCH)
    console.visit("/memories")
    console.row(TARTU).get_by_role("button", name="Retract").click()
    expect(console.notice).to_contain_text(f"This holds again: “{GHENT}”")
    console.button("Undo").click()
    expect(console.main.locator(".statement")).to_have_text([TARTU])


def test_forget_lists_every_version_that_goes(console):
    brain, wordings = console.brain, [f"The standup is at {n}." for n in (9, 10, 11, 12)]
    memory = brain.remember(wordings[0])
    for text in wordings[1:]:
        memory = brain.update(memory.id, text)
    brain.remember("I keep bees.")
    console.visit(f"/memories/{memory.id}")
    console.button("Forget").click()
    expect(console.dialog).to_contain_text("This erases 4 memories")
    for text in wordings:
        expect(console.field("What goes")).to_contain_text(text)
    console.button("Forget for good").dblclick()
    expect(console.notice).to_contain_text("Erased 4 memories")
    assert texts(brain.memories(None)) == ["I keep bees."]


def test_ticking_a_doubtful_record_shows_the_larger_plan(console):
    brain = console.brain
    brain.remember("My colleague Felix Okoro runs the night shift.")
    say(brain, "My son Felix has asthma.")
    console.visit(f"/entities/{brain.entities(name='Okoro')[0].id}")
    console.button("Forget").click()
    expect(console.field("What goes")).not_to_contain_text("asthma")
    console.field("What may be about it").get_by_role("checkbox").first.check()
    expect(console.dialog).to_contain_text("This erases 2 memories, and text from 1 message.")
    console.button("Forget for good").click()
    expect(console.notice).to_contain_text("Erased 2 memories, and text from 1 message.")


def test_a_rescued_line_of_the_assistants_is_shown_as_its_own(console):
    said = [("user", "Hello!"), ("assistant", "I love cooking with cumin.")]
    console.brain.extract([{"role": role, "content": text} for role, text in said])
    console.visit("/pipeline")
    console.row("cumin").get_by_role("button", name="Rescue").click()
    console.notice.get_by_role("link", name="Open").click()
    expect(console.main).to_contain_text("said by Assistant")
    assert list(console.brain.profile()) == []


def test_a_plan_that_has_changed_is_shown_again(console):
    say(console.brain, "I keep bees.")
    console.visit("/episodes/chat")
    console.button("Forget").click()
    expect(console.dialog).to_contain_text("text from 1 message")
    say(console.brain, "I play the cello.")
    console.button("Forget for good").click()
    expect(console.dialog).to_contain_text(re.compile("nothing was erased.*from 2 messages"))
    assert console.brain.stats().messages == 2
    console.button("Forget for good").click()
    expect(console.main).to_contain_text("No conversations yet")
    console.expect_refusals()


def test_a_merge_is_picked_from_a_list_and_can_be_taken_back(console):
    brain = console.brain
    for text in ("I had lunch with Priya Nair.", "I play chess with Tom Okafor."):
        brain.remember(text)

    def names():
        return sorted(each.name for each in brain.entities())

    def merge():
        console.button("Merge").click()
        console.field("Find the other").fill("Tom")
        console.button("Merge").last.click()
        expect(console.dialog).to_contain_text("Choose the other entity from the list.")
        console.dialog.get_by_role("radio").check()
        expect(console.field("What moves")).to_have_text("I play chess with Tom Okafor.")
        console.button("Merge").last.click()
        expect(console.card("Memories of").get_by_role("listitem")).to_have_count(2)
        assert names() == ["Priya Nair"]

    console.visit(f"/entities/{brain.entities(name='Priya')[0].id}")
    merge()
    console.button("Undo").click()
    expect(console.notice).to_contain_text("Undone: Merged Tom Okafor into Priya Nair")
    assert names() == ["Priya Nair", "Tom Okafor"]
    merge()
    console.button("Split").click()
    console.dialog.get_by_role("combobox").select_option(label="Tom Okafor")
    console.button("Split").last.click()
    expect(console.notice).to_contain_text("Split Tom Okafor from Priya Nair")
    assert names() == ["Priya Nair", "Tom Okafor"]


def test_each_file_is_imported_cancelled_or_offered_as_a_document(console):
    console.visit("/import")
    console.upload(
        asks=TALK,
        plain="User: I keep bees.\nAssistant: Lovely!\n",
        mail=MAIL,
        other="User: I'm allergic to nuts.\nAssistant: Noted!\n",
    )
    expect(console.card("Imports so far").get_by_role("listitem")).to_have_count(2)
    console.card("asks.txt").get_by_role("button", name="Cancel").click()
    expect(console.card("asks.txt")).to_have_count(0)
    expect(console.card("mail.txt").get_by_role("alert")).to_have_text(
        "mail.txt: it looks like an e-mail, not a chat."
    )
    console.button("Store as a document").click()
    expect(console.card("mail.txt")).to_contain_text("Stored as a document")
    assert (console.brain.stats().messages, len(console.brain.documents())) == (4, 1)
    console.page.reload()
    console.card("Documents").get_by_role("button", name="Forget").click()
    console.button("Forget for good").click()
    expect(console.card("Documents")).to_contain_text("None yet.")


def test_every_dropped_file_is_taken_and_every_speaker_is_offered(console):
    names = [f"Guest {letter}" for letter in "ABCDEFGHIJKLMNOP"]
    crowd = "".join(f"14/03/2025, 09:{10 + n} - {name}: Hello!\n" for n, name in enumerate(names))
    console.visit("/import")
    console.main.locator(".drop").evaluate(DROP, [crowd, "User: I keep bees.\nAssistant: Nice!\n"])
    expect(console.card("chat-1.txt")).to_contain_text("Imported")
    offered = console.card("chat-0.txt").get_by_role("button").all_inner_texts()
    assert set(offered) >= {*names, "Cancel"}
    console.button(names[-1]).click()
    expect(console.row("chat-0.txt")).to_contain_text(f"as {names[-1]}")


def test_an_import_is_redone_as_another_speaker_and_undone(console):
    brain = console.brain
    console.visit("/import")
    console.upload(chat=TALK)
    console.button("Otto").click()
    expect(console.card("chat.txt")).to_contain_text(re.compile("New messages4.*You areOtto"))
    console.button("Redo").click()
    expect(console.field("What is replaced")).to_contain_text("I play the cello.")
    console.dialog.get_by_label("Otto").uncheck()
    console.dialog.get_by_label("Ida").check()
    console.button("Read it again").click()
    expect(console.row("chat.txt")).to_contain_text("as Ida")
    expect(console.row("chat.txt")).not_to_contain_text("Being read")
    assert brain.memories(contains="kiwis")[0].speaker is None

    console.button("Undo").click()
    expect(console.dialog).to_contain_text("text from 4 messages")
    console.button("Undo the import").click()
    expect(console.card("Imports so far")).to_contain_text("None yet.")
    assert brain.stats().messages == 0
