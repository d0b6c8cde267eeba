"""What a tab holds belongs to one sign-in and one scope, and ends with it."""

import re
from datetime import datetime

import pytest

from tests.console.browsing import ON_BOTH_DATABASES, sign_in
from tests.console.proxy import https_before
from tests.console.story import say
from tests.helpers import texts

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = ON_BOTH_DATABASES

BEES, CELLO = "I keep bees.", "I play the cello."
TALK = "Ida: I'm allergic to kiwis.\nOtto: Good to know!\nIda: Thanks!\nOtto: Bye!\n"


@pytest.fixture
def firms(site):
    """Two tenants, with one user each."""
    first, second = site.new_tenant(), site.new_tenant()
    with first.brain(user_id="ana") as ana, second.brain(user_id="ben") as ben:
        ana.remember(BEES)
        ben.remember(CELLO)
        yield (first, ana), (second, ben)


def test_the_next_person_gets_nothing_of_the_last_in_any_tab(tabs, firms):
    (first, _), (second, ben) = firms
    one, two = tabs(first.key), tabs()
    one.visit("/recall?q=my secret question")
    one.visit("/import")
    one.upload(private=TALK)
    expect(one.button("Ida")).to_be_visible()
    two.button("Add a memory").click()
    two.field("Statement").fill("A secret draft")

    one.button("Sign out").click()
    expect(two.field("API key")).to_be_visible()
    sign_in(one.page, second.key)
    for tab in (one, two):
        tab.visit("/memories")
        expect(tab.row(CELLO)).to_be_visible()
        expect(tab.page.get_by_role("banner")).to_contain_text(f"ben Tenant {second.name}")
        expect(tab.dialog).to_have_count(0)
    one.visit("/import")
    expect(one.main).not_to_contain_text("private.txt")
    for _ in range(3):
        one.page.go_back()
        expect(one.page).not_to_have_url(re.compile("secret"))
    assert first.name not in two.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert ben.stats().messages == 0


def test_signing_out_with_no_network_clears_the_screen_and_drops_late_answers(tabs, firms):
    (first, _), (second, _) = firms
    tab, late = tabs(first.key), []
    tab.visit("/memories")
    tab.page.route("**/operations/forget*", lambda route: late.append((route, route.fetch())))
    tab.button("Forget").click()
    tab.page.route("**/console/session*", lambda route: route.abort(), times=1)
    tab.button("Sign out").click()
    expect(tab.page.get_by_role("alert")).to_contain_text("signed out of this browser")
    expect(tab.page.locator("body")).not_to_contain_text("bees")

    sign_in(tab.page, second.key)
    tab.visit("/memories")
    ((route, answer),) = late
    route.fulfill(response=answer)
    tab.visit("/memories")
    expect(tab.page.locator("body")).not_to_contain_text("bees")


def test_a_form_writes_where_it_was_opened_and_says_where(tabs, firms):
    (firm, ana), _ = firms
    ana.space("board").remember("The board meets on Mondays.")
    one = tabs(firm.key)
    expect(one.main.get_by_role("heading", level=1)).to_have_text("Whose memory?")
    expect(one.main.get_by_role("option").nth(2)).to_have_text("board")
    one.button("Show").click()
    one.button("Add a memory").click()
    expect(one.dialog).to_contain_text(f"In user ana, tenant {firm.name}")
    one.field("Statement").fill(CELLO)

    two = tabs()
    two.choose("board")
    one.button("Remember").click()
    expect(one.notice).to_contain_text(CELLO)
    assert texts(ana.memories()) == [BEES, CELLO]
    for tab, shown in ((one, CELLO), (two, "Mondays")):
        tab.page.reload()
        tab.page.get_by_role("link", name="Memories", exact=True).click()
        expect(tab.row(shown)).to_be_visible()


def test_choosing_another_scope_ends_the_question_and_the_undo_of_the_last(tabs, firms):
    (firm, ana), _ = firms
    ana.space("board").remember("The board meets on Mondays.")
    tab = tabs(firm.key)
    tab.button("Show").click()
    tab.visit("/memories")
    tab.button("Pin").click()
    expect(tab.button("Undo")).to_be_visible()
    tab.visit("/import")
    tab.upload(private=TALK)
    expect(tab.button("Ida")).to_be_visible()
    tab.choose("board")
    expect(tab.main).to_contain_text(f"In space board, tenant {firm.name}")
    expect(tab.page.locator("body")).not_to_contain_text(re.compile("private.txt|bees"))


def test_projects_are_listed_and_a_partial_forget_says_so(tabs, firms):
    (firm, ana), _ = firms
    ana.scoped(project="ibis").remember("Priya Nair reviews the billing code.")
    ana.scoped(project="tern").remember("Priya Nair runs the staging cluster.")
    tab = tabs(firm.key)
    tab.choose("ana", "ibis")
    tab.visit(f"/entities/{ana.entities(name='Priya')[0].id}")
    tab.button("Forget").click()
    expect(tab.dialog).to_contain_text("project ibis")
    expect(tab.dialog).to_contain_text("Left under other agents or projects: 1 record")
    tab.button("Forget for good").click()
    expect(tab.notice).to_contain_text("Left under other agents or projects: 1 record")


def test_times_are_the_browsers_and_a_write_reaches_the_other_tab(tabs, firms):
    (firm, ana), _ = firms
    say(ana, "I'm allergic to kiwis.", at=datetime.fromisoformat("2026-03-05T02:30Z"))
    one, two = tabs(firm.key), tabs()
    one.visit("/episodes/chat")
    expect(one.main).to_contain_text("4 Mar 2026, 18:30")
    one.visit("/health")
    expect(one.card("Growth").get_by_role("img")).to_have_accessible_name(re.compile("from 4 Mar"))
    for day, found in (("2026-03-04", 1), ("2026-03-05", 0)):
        one.visit(f"/episodes?from={day}&to={day}")
        expect(one.row("kiwis")).to_have_count(found)

    one.visit("/memories")
    two.button("Add a memory").click()
    two.field("Statement").fill(CELLO)
    two.field("Date said").fill("2026-02-01")
    two.button("Remember").click()
    expect(one.row(CELLO)).to_contain_text("1 Feb 2026")
    assert ana.memories(contains="cello")[0].said_at.isoformat() == "2026-02-01T12:00:00-08:00"


def test_it_works_behind_an_https_proxy(tabs, firms, site, tmp_path):
    (firm, ana), _ = firms
    with https_before(site.url, tmp_path) as url:
        tab = tabs(firm.key, url)
        assert [cookie["secure"] for cookie in tab.page.context.cookies()] == [True]
        tab.visit("/import")
        tab.upload(chat=TALK)
        tab.button("Ida").click()
        expect(tab.card("chat.txt")).to_contain_text("Imported")
        tab.button("Sign out").click()
        expect(tab.field("API key")).to_be_visible()
        tab.page.close()
    assert ana.stats().messages == 4
