"""Erasure follows lineage: what goes, what stays, and what is only listed."""

import threading
from datetime import UTC, datetime, timedelta

import pytest

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain, ConflictError, StoreError


def day(number):
    return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(days=number)


def say(brain, *said):
    """Each in a session of its own, and as a memory whatever the gate makes of it."""
    for text in said:
        number = len(brain.sessions())
        brain.extract([user(text)], session_id=f"s{number}", at=day(number))
        if text not in texts(brain.memories()):
            brain.remember(text, at=day(number))


def spoken(brain):
    return [said.text for each in brain.sessions() for said in brain.transcript(each.id)]


def one(brain, word, status="active"):
    (memory,) = [m for m in brain.memories(status) if word in m.text]
    return memory


NAMES = [
    (
        "Will",
        ["My brother Will is a pilot.", "Will lives in Leeds."],
        ["I will have surgery in June.", "Will power is my weakness."],
    ),
    (
        "May",
        ["My aunt May keeps bees.", "I had lunch with May."],
        ["I may be allergic to soy.", "My birthday is in May."],
    ),
    (
        "Jürgen Weiß",
        ["Jürgen Weiß is my landlord.", "Juergen Weiss fixed our boiler.", "Herr Weiß has a dog."],
        ["I keep bees."],
    ),
    ("US", ["I grew up in the US."], ["My mother lives with us."]),
    (
        "York",
        ["I studied in York."],
        ["My cousin lives in New York.", "New York is too loud for me."],
    ),
    ("New York", ["My cousin lives in New York."], ["I studied in York.", "I bought a new bike."]),
    ("Ян", ["Мой брат Ян живёт в Казани."], ["Я родился 5 января."]),
    ("Mark", ["My manager Mark is from Cork."], ["I mark essays on Sundays."]),
    (
        "Felix Okoro",
        ["Felix Okoro is my accountant.", "I owe Mr. Okoro a report."],
        ["My son Felix has asthma."],
    ),
    (
        "Felix Okoro",
        ["I met Felix Okoro at a conference."],
        ["My son Felix has asthma.", "Felix Braun tunes my piano."],
    ),
    ("Sam", ["My nephew Sam loves trains."], ["My dentist is Sam Patel."]),
    ("Sam Patel", ["My dentist is Sam Patel."], ["My nephew Sam loves trains."]),
    (
        "Zorvath Quill",
        [
            "My therapist is Zorvath Quill.",
            "I see Dr. Quill on Mondays.",
            "lunch with zorvath was long",
        ],
        ["I write with a quill pen."],
    ),
    (
        "Victor Crane",
        [
            "Victor Crane is my landlord.",
            "Victor lives in Madrid.",
            "I wrote to V. Crane about the boiler.",
        ],
        ["I drive a crane at the docks."],
    ),
    (
        "Victor",
        ["Victor Crane is my landlord.", "Victor bought a yacht."],
        ["I drive a crane at the docks."],
    ),
    (
        "Zoë Müllerová",
        [
            "My friend Zoë Müllerová sings.",
            "I lent Zoe Mullerova my tent.",
            "I owe Zoe\u0308 Mu\u0308llerova\u0301 ten euros.",
            "I emailed ZOE MUELLEROVA twice.",
        ],
        ["I keep a zoetrope on my desk."],
    ),
    ("王小明", ["我的朋友王小明住在杭州。"], ["我喜欢喝茶。"]),
]


@pytest.mark.parametrize(("name", "going", "staying"), NAMES, ids=[each[0] for each in NAMES])
def test_a_name_goes_in_all_its_forms_and_namesakes_and_words_stay(brain, name, going, staying):
    say(brain, *going, *staying)
    brain.forget(entity=name)
    assert sorted(spoken(brain)) == sorted(staying)
    assert set(texts(brain.memories(None))) >= set(staying)
    assert not set(going) & {*texts(brain.memories(None)), *texts(brain.decisions())}
    assert brain.doctor(repair=False).ok


def test_a_plan_changes_nothing_and_lists_what_is_unsure(any_brain):
    say(
        any_brain,
        "Felix Okoro is my accountant.",
        "My son Felix has asthma.",
        "Felix owns a kayak.",
    )
    plan = any_brain.forget(entity="Felix Okoro", dry_run=True)
    assert len(list(any_brain.memories())) == len(spoken(any_brain)) == 3
    assert (plan.dry_run, plan.exceeds, plan.memories, plan.messages) == (True, True, 1, 1)
    assert texts(plan.records) == ["Felix Okoro is my accountant."] * 2
    assert set(texts(plan.unsure)) == {"My son Felix has asthma.", "Felix owns a kayak."}

    kayak = [one(any_brain, "kayak").id]
    done = any_brain.forget(entity="Felix Okoro", include=kayak, confirm=plan.digest)
    assert texts(any_brain.memories()) == spoken(any_brain) == ["My son Felix has asthma."]
    assert "Okoro" not in repr(done)


def test_a_plan_that_has_grown_is_not_carried_out(brain):
    say(brain, "Victor Crane is my landlord.")
    plan = brain.forget(entity="Victor Crane", dry_run=True)
    say(brain, "Victor Crane lives in Madrid.")
    with pytest.raises(ConflictError, match="changed"):
        brain.forget(entity="Victor Crane", confirm=plan.digest)
    assert len(list(brain.memories())) == 2


def test_a_project_is_told_what_stays_elsewhere_but_not_shown_it(brain):
    brain.scoped(project="a").remember("Victor Crane signs off this project's releases.")
    brain.scoped(project="b").remember("Victor Crane owns this project's budget.")
    done = brain.scoped(project="a").forget(entity="Victor Crane")
    assert (done.memories, done.elsewhere, "budget" in repr(done)) == (1, 1, False)


def test_a_name_leaves_a_documents_labels_and_the_notes(tmp_path):
    with Brain(tmp_path / "brain", notes=tmp_path / "notes", notes_git=True) as brain:
        say(brain, "My therapist is Zorvath Quill.")
        brain.remember("I own a narrowboat.", tags=["zorvath-quill", "boats"])
        labels = {"tags": ["zorvath", "bills"], "metadata": {"to": ["Quill, Zorvath", "Ida"]}}
        text = "# Invoice from Zorvath Quill\n\nDr. Quill charges ninety euros an hour."
        brain.ingest(text, name="zorvath_quill-invoice.md", **labels)
        brain.forget(entity="Zorvath Quill")
        (document,) = brain.documents()
        assert (document.name, document.tags) == ("[…]-invoice.md", ("bills",))
        assert document.metadata == {"to": ["Ida"]}
        assert brain.recall("euros an hour", kinds=["document"])
        assert one(brain, "narrowboat").tags == ("boats",)
        assert not traces(tmp_path, "zorvath") and not traces(tmp_path, "quill")


def traces(folder, word):
    """In files, their names, and the notes' git history."""
    from dulwich.repo import Repo

    found = files_holding(folder, word) + [p for p in folder.rglob("*") if word in p.name.lower()]
    for control in folder.rglob(".git"):
        with Repo(control.parent) as repo:
            found += [
                id for id in repo.object_store if word.encode() in repo[id].as_raw_string().lower()
            ]
    return found


def test_a_memory_does_not_reach_into_what_shares_its_words(brain):
    brain.extract([user("I like tea."), assistant("Would you like a recipe?")], session_id="a")
    others = ["I like teaching fractions.", "My sister does not like tea much."]
    say(brain, *others)
    story = brain.ingest("I like tea. So began the Duchess.", name="story.txt").document
    done = brain.forget(one(brain, "I like tea.").id)
    assert sorted(spoken(brain)) == [*others, "Would you like a recipe?"]
    assert texts(brain.chunks(story.id)) == ["I like tea. So began the Duchess."]
    assert story.id in [each.id for each in done.unsure]


def test_a_session_does_not_reach_into_documents_or_other_artifacts(brain):
    contract = "The service may be discontinued. Thank you! Payment is due within thirty days."
    loop = "for x in xs:\n        if x % 2:\n            continue\n        yield x"
    code = f"```python\ndef evens(xs):\n    {loop}\n```"
    other = brain.scoped(project="other")
    document = other.ingest(contract, name="contract.txt").document
    other.extract([user("Write a function for even numbers."), assistant(code)], session_id="work")
    before = other.artifacts()
    read = {"role": "tool", "content": contract}
    brain.extract([user("continue"), read, user("Thank you!")], session_id="chat")
    assert not brain.forget(session_id="chat").exceeds
    assert texts(other.chunks(document.id)) == [contract]
    assert other.artifacts() == before != []


def test_an_old_version_goes_alone_and_the_latest_takes_the_rest(any_brain):
    say(any_brain, "I live in Berlin.", "I live in Lisbon.", "I live in Porto.")
    assert not any_brain.forget(one(any_brain, "Lisbon", None).id).exceeds
    porto = one(any_brain, "Porto")
    assert texts(any_brain.history(porto.id)) == ["I live in Berlin.", "I live in Porto."]
    assert "Porto" in any_brain.recall("Where do I live?")[0].text
    plan = any_brain.forget(porto.id, dry_run=True)
    assert (plan.memories, plan.exceeds) == (2, True)


SECRET, PLAIN = "I live in Ghent with my secret lover Zorvath.", "I live in Ghent."


@pytest.mark.parametrize("order", [(SECRET, PLAIN), (PLAIN, SECRET)])
@pytest.mark.parametrize("what", [{"session_id": "secret"}, {"entity": "Zorvath"}])
def test_a_memory_that_stays_loses_what_a_forgotten_source_gave(tmp_path, order, what):
    with Brain(tmp_path / "brain", notes=tmp_path / "notes", notes_git=True) as brain:
        for number, text in enumerate(order):
            session, labels = (
                ("secret", {"via": "tryst"}) if text == SECRET else ("plain", {"n": 1})
            )
            brain.extract([user(text)], session_id=session, at=day(number), metadata=labels)
        brain.forget(**what)
        (memory,) = brain.memories(None)
        assert (memory.text, memory.status, memory.metadata) == (PLAIN, "active", {"n": 1})
        assert (memory.session_id, len(memory.sources)) == ("plain", 1)
        assert brain.recall("Which city is home?", kinds=["memory"])[0].id == memory.id
        assert not [word for word in ("zorvath", "lover", "tryst") if traces(tmp_path, word)]


def test_what_was_also_remembered_on_purpose_outlasts_a_session(brain):
    brain.remember("I play the oboe.", at=day(0))
    brain.extract([user("I play the oboe. I keep bees.")], session_id="s", at=day(1))
    brain.remember("I keep bees.", at=day(2))
    brain.forget(session_id="s")
    assert texts(brain.memories()) == ["I play the oboe.", "I keep bees."]


def test_withdrawn_words_are_in_no_decision_until_that_is_undone(any_brain):
    said = [user("I have herpes. What helps with herpes?"), assistant("For herpes, aciclovir.")]
    job = any_brain.extract(said, session_id="a")
    any_brain.withdraw(one(any_brain, "herpes").id)
    assert "herpes" not in repr([any_brain.decisions(), any_brain.job(job.id)])
    any_brain.undo(any_brain.changes(kind="withdraw")[0].id)
    assert "I have herpes." in texts(any_brain.decisions())


def test_forgetting_a_withdrawn_memory_takes_the_request_too(brain, store):
    brain.extract([user("I have herpes.")], session_id="a")
    brain.extract([user("Please forget that I have herpes.")], session_id="b")
    brain.forget(one(brain, "herpes", "withdrawn").id)
    assert not files_holding(store, "herpes")


def test_a_future_now_erases_no_message_early(store):
    with Brain(store, message_days=30) as brain:
        brain.extract([user("What is a quokka?")], session_id="s")
        assert brain.consolidate(now=datetime.now(UTC) + timedelta(days=90)).erased_messages == 0


def test_waiting_for_a_long_reader_blocks_no_writer(store):
    with Brain(store, user_id="ana") as brain:
        memory = brain.remember("I have narcolepsy.")
        with brain.backend.resources.database.read(brain.scope) as tx:
            tx.connection.exec_driver_sql("SELECT * FROM memories").all()
            forgetting = threading.Thread(target=brain.forget, args=[memory.id])
            forgetting.start()
            while list(brain.memories()):
                forgetting.join(0.05)
            for fact in ("I keep bees.", "I play the oboe.", "I own a kayak."):
                brain.scoped(user_id="bo").remember(fact)
            assert forgetting.is_alive()
        forgetting.join()
        assert not files_holding(store, "narcolepsy")


def test_the_log_is_cleared_once_a_reader_that_outlasted_the_call_ends(store):
    with Brain(store, timeout=0.3) as brain:
        memory = brain.remember("I have narcolepsy.")
        with brain.backend.resources.database.read(brain.scope) as tx:
            tx.connection.exec_driver_sql("SELECT * FROM memories").all()
            with pytest.raises(StoreError, match="long read"):
                brain.forget(memory.id)
        for thread in threading.enumerate():
            if thread.name == "winnowed-checkpoint":
                thread.join()
        assert not files_holding(store, "narcolepsy")


def test_the_command_asks_before_erasing_more_than_was_named(brain, cli):
    say(brain, "I live in Berlin.", "I live in Lisbon.")
    latest = one(brain, "Lisbon").id
    refused = cli("forget", latest, stdin="")
    assert (refused.code, "I live in Berlin." in refused.err, len(spoken(brain))) == (2, True, 2)
    assert cli("forget", latest, "--json", stdin="y\n").json["memories"] == 2


def test_another_first_name_before_the_surname_is_listed(brain):
    say(brain, "Robert Tallis is my boss.", "Rob Tallis gave me a raise.")
    plan = brain.forget(entity="Robert Tallis")
    assert set(texts(plan.unsure)) == set(spoken(brain)) == {"Rob Tallis gave me a raise."}
