from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import assistant, files_holding, user
from winnowed.artifacts.bodies import split_message
from winnowed.artifacts.reading import MAX_COMPARED_LINES, unified_diff

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
FIRST = """# Search migration plan

1. Copy the catalogue into a new index.
2. Mirror live queries to it for a week.
3. Switch the storefront over on a Tuesday."""
SECOND = FIRST + "\n4. Keep the old cluster warm for a rollback."
WORK = [
    user("Draft a plan for the search migration.", id="ask"),
    assistant(f"Sure, here it is:\n\n{FIRST}\n\nLet me know what you think.", id="v1"),
    user("We decided that every release needs a rollback path. Add that.", id="why"),
    assistant(SECOND, id="v2"),
]


def test_versions_form_a_chain_and_recall_returns_the_newest(any_brain):
    any_brain.extract(WORK, session_id="s")
    [hit] = any_brain.recall("search migration plan", kinds=["artifact"])
    first, second = any_brain.history(hit.id)
    assert (first.text, second.text, second.id) == (FIRST, SECOND, hit.id)
    assert (second.title, second.kind, second.version) == ("Search migration plan", "plan", 2)
    assert "+4. Keep the old cluster warm" in second.diff
    assert "rollback path" in second.rationale
    assert any_brain.get(first.id) == first


def test_links_run_both_ways_between_facts_episodes_and_artifacts(brain):
    brain.extract(WORK, session_id="s")
    episode, [plan] = brain.reflect("s"), brain.artifacts()
    [decision] = [memory for memory in brain.memories() if "rollback" in memory.text]
    assert (plan.memory_ids, plan.episode_ids) == ((decision.id,), (episode.id,))
    assert brain.links(decision.id).artifact_ids == (plan.id,)
    assert plan.id in episode.artifact_ids


def test_streaming_builds_the_same_chain(brain):
    session = brain.session()
    for turn in WORK:
        session.add(**turn)
    assert [version.text for version in brain.history(brain.artifacts()[0].id)] == [FIRST, SECOND]


def test_an_echo_is_a_reference_and_no_new_version(brain):
    brain.extract(WORK, session_id="s")
    echo = [
        user("What is the plan for search?"),
        assistant(f"Here's the plan:\n\n{SECOND}", id="e"),
    ]
    brain.extract(echo, session_id="later")
    [plan] = brain.artifacts()
    assert plan.version == 2
    assert ("e", "refers") in [(mention.message_id, mention.action) for mention in plan.mentions]


def test_an_older_version_that_arrives_late_is_not_the_newest(brain):
    brain.extract([assistant(SECOND)], session_id="new", at=MONDAY)
    brain.extract([assistant(FIRST + " Or a Friday.")], at=MONDAY - timedelta(days=9))
    [hit] = brain.recall("search migration plan", kinds=["artifact"])
    assert "rollback" in hit.text
    assert len(brain.history(hit.id)) == 2


def test_advice_and_explanations_are_not_work_products(brain):
    tips = (
        "Here are some tips:\n\n1. Keep it to one page.\n2. Lead with results.\n3. Skip the photo."
    )
    snippet = "Use a set:\n\n```python\nitems = [1, 1, 2]\nunique = set(items)\nprint(unique)\n```"
    said = [user("How do I write a good CV?"), assistant(tips)]
    brain.extract([*said, user("How can I drop duplicates in Python?"), assistant(snippet)])
    assert brain.artifacts() == []


def test_each_file_of_a_message_has_its_own_chain(brain):
    def files(port):
        return assistant(
            f"`app.py`:\n```python\nimport web\napp = web.App()\napp.run({port})\n```\n"
            "`util.py`:\n```python\ndef double(n):\n    twice = n * 2\n    return twice\n```"
        )

    brain.extract([user("Write a small server."), files(80), user("Use port 8080."), files(8080)])
    versions = {each.title.partition(":")[0]: each.version for each in brain.artifacts()}
    assert versions == {"app.py": 2, "util.py": 1}


def test_a_forgotten_sentence_leaves_versions_diffs_and_rationales(brain, store):
    fact = "I am allergic to kumquats."
    menu = f"# Dinner plan\n\nTell the caterer: {fact}\nStart with soup, then serve a mushroom pie."
    brain.extract([user(f"{fact} Write a dinner plan."), assistant(menu)], session_id="s")
    brain.reflect("s")
    assert len(brain.artifacts()) == 1
    [allergy] = [memory for memory in brain.memories() if "kumquat" in memory.text]
    brain.forget(allergy.id)
    assert files_holding(store, "kumquat") == []


def test_forgetting_an_artifact_erases_its_chain(any_brain):
    any_brain.extract(WORK, session_id="s")
    any_brain.forget(any_brain.artifacts()[0].root_id)
    assert any_brain.artifacts() == []
    assert not any_brain.recall("search migration plan", kinds=["artifact"])


def test_projects_do_not_share_chains(brain):
    brain.scoped(project="a").extract(WORK[:2], session_id="a")
    brain.scoped(project="b").extract([assistant(SECOND)], session_id="b")
    assert [artifact.version for artifact in brain.artifacts()] == [1, 1]


def test_the_command_shows_each_change_and_its_reason(brain, cli):
    brain.extract(WORK, session_id="s")
    shown = cli("diff", cli("artifacts", "--json").json[0]["id"]).out
    assert "rollback path" in shown
    assert "+4. Keep" in shown


def test_a_very_long_version_still_gets_a_small_diff():
    lines = [f"line {n}" for n in range(MAX_COMPARED_LINES + 1)]
    diff = unified_diff("\n".join(lines), "\n".join([*lines[:9], "new", *lines[10:]]), 2)
    assert diff.splitlines()[2:] == ["@@ -10,1 +10,1 @@", "-line 9", "+new"]


@given(st.lists(st.sampled_from(["```", "```py", "\n", "\n\n", "x = 1", "Sure:", "---", " "])))
def test_the_parts_of_a_message_are_quoted_from_it(pieces):
    text = "".join(pieces)
    parts = split_message(text)
    assert all(part in text for part in (parts.body, *(code.text for code in parts.code)))


def test_questions_before_the_work_are_not_the_work(brain):
    questions = (
        "I need some details.\n\n1. When is it?\n2. How many guests?\n3. What is the budget?"
    )
    party = "Noon: lunch in the garden for twelve.\nTwo: a treasure hunt.\nFour: cake and presents."
    said = [user("Create a party plan."), assistant(f"{questions}\n4. Indoors or out?")]
    brain.extract([*said, user("Sunday, twelve children, outdoors."), assistant(party)])
    assert [artifact.text for artifact in brain.artifacts()] == [party]
