import hashlib
import json

import pytest

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain, InputError

REMARK = user("Off the record, I am interviewing at Vantrell.")


def tool(content):
    return {"role": "tool", "content": content}


def one_by_one(brain, *turns):
    for turn in turns:
        brain.extract([turn], session_id="s")
    return texts(brain.transcript("s"))


def test_a_private_remark_covers_the_replies_that_repeat_it(any_brain):
    assert one_by_one(
        any_brain,
        REMARK,
        assistant("Good luck with the interview! Shall we go on with the report?"),
        user("I work as a surveyor."),
        assistant("Noted. Does Vantrell need surveyors?"),
    ) == [
        "[private] Shall we go on with the report?",
        "I work as a surveyor.",
        "Noted. [private]",
    ]
    assert texts(any_brain.memories()) == ["I work as a surveyor."]


def test_a_private_remark_is_never_written_even_while_its_job_waits(store):
    with Brain(store, background=False) as brain:
        job = brain.extract(
            [REMARK, assistant("Vantrell is a fine firm.")],
            metadata={"title": "Vantrell interview", "channel": "web"},
            wait=False,
        )
        assert job.masked == ("private",)
        assert [fate.reason for fate in brain.job(job.id).fates] == ["off the record"] * 2
        assert not files_holding(store, "Vantrell")


def test_what_is_later_said_on_the_record_may_be_repeated(brain):
    reply = "Congratulations on joining Vantrell!"
    said = one_by_one(brain, REMARK, user("I now work at Vantrell."), assistant(reply))
    assert said[-1] == reply


@pytest.mark.parametrize(
    "said",
    [
        "I work at Vantrell, but that's off the record.",
        "Don't store what I tell you next. I work at Vantrell.",
        "pls dont save this but i got fired from Vantrell",
    ],
)
def test_a_request_covers_a_statement_on_either_side_of_it(brain, store, said):
    brain.extract([user(said)])
    assert not files_holding(store, "Vantrell")


def test_an_announced_turn_is_private_when_no_messages_are_kept(store):
    with Brain(store, keep_messages=False) as brain:
        one_by_one(brain, user("Don't store what I tell you next."), user("I work at Vantrell."))
        assert not files_holding(store, "Vantrell")


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("I play the oboe. <private>I have lupus.</private>", "I play the oboe. [private]"),
        ("A <PRIVATE>b\n<private>lupus</private> c</Private> d", "A [private] d"),
        ("I play the oboe. <private>I have lupus.", "I play the oboe. [private]"),
        ("Add support for `<private>` tags.", "Add support for `<private>` tags."),
        ("The log says: user <private> at <private>", "The log says: user <private> at <private>"),
    ],
)
def test_private_tags(brain, store, said, stored):
    assert one_by_one(brain, user(said)) == [stored]
    assert not files_holding(store, "lupus")


def test_private_tags_hold_in_statements_and_documents(brain, store):
    brain.remember("I play the oboe. <private>I have lupus.</private>")
    brain.ingest("# Notes\n\nReeds are dear.\n\n<private>\n# Health\nI have lupus.\n</private>\n")
    with pytest.raises(InputError, match="private"):
        brain.remember("<private>I have lupus.</private>")
    assert not files_holding(store, "lupus")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Ops\n\nTry Tr0mbone7.\n\n## Redis password\n\nTr0mbone7\n\n## Next\n\nGo on."),
        ("a.html", "<h2>Admin password</h2><p>Tr0mbone7</p><h2>Next</h2><p>Go on.</p>"),
        ("a.json", '[{"name": "DB_PASSWORD", "value": "Tr0mbone7"}, "Go on."]'),
        ("b.md", "Go on.\n\n<private>\n\n# Tr0mbone7\n\nTr0mbone7\n\n</private>\n"),
        ("b.html", "<p>Go on.</p><private><h2>Router</h2><p>Tr0mbone7</p></private>"),
    ],
)
def test_cutting_a_document_into_sections_hides_no_secret(brain, store, name, content):
    labels = {} if "private" in content else {"note": "try Tr0mbone7"}
    document = brain.ingest(content, name=name, metadata=labels).document
    assert "Go on." in " ".join(texts(brain.chunks(document.id)))
    assert not files_holding(store, "Tr0mbone7")
    assert not files_holding(store, hashlib.sha256(content.encode()).hexdigest())


def test_a_masked_value_stays_masked_in_later_calls_and_their_metadata(any_store):
    with Brain(any_store) as brain:
        one_by_one(brain, user("My password is Tr0mbone7."), assistant("What is your PIN?"))
        one_by_one(brain, user("4821"), *(user(f"Step {n} is done.") for n in range(6)))
    with Brain(any_store) as brain:
        echo = assistant("Got it: Tr0mbone7 and 4821, not Tr0mbone8 or 4822.")
        brain.extract([echo], session_id="s", metadata={"title": "About Tr0mbone7"})
        last = brain.transcript("s")[-1]
    assert last.text == "Got it: [secret] and [secret], not Tr0mbone8 or 4822."
    assert last.metadata == {"title": "About [secret]"}


def test_an_echo_is_masked_in_lower_case_and_with_its_digits_regrouped(brain):
    given = user("My password is Tr0mbone7, and my account number is 4129 8765.")
    echo = assistant("I saved tr0mbone7.txt under 41298765 and 4129-8765.")
    assert one_by_one(brain, given, echo)[1] == "I saved [secret].txt under [secret] and [secret]."


def test_the_labels_of_a_statement_or_document_do_not_repeat_its_secret(brain, store):
    text, note = "The router's password is Tr0mbone7.", "try Tr0mbone7"
    brain.remember(text, metadata={"note": note}, tags=[note], source=note)
    brain.ingest(text, metadata={"note": note})
    assert not files_holding(store, "Tr0mbone7")


def test_a_value_leaves_earlier_turns_once_it_proves_to_be_a_secret(any_brain, store):
    chat = [user("My router is called Tr0mbone77. I play the oboe."), assistant("Noted.")]
    any_brain.extract(chat, session_id="s")
    any_brain.reflect("s")
    chat.append(user("My password is Tr0mbone77."))
    assert [any_brain.extract(chat, session_id="s").stored for _ in range(2)] == [1, 0]
    first = any_brain.transcript("s")[0].text
    assert first == "My router is called [secret]. I play the oboe."
    (hit,) = any_brain.recall("oboe", kinds=["memory"], limit=1)
    (source,) = any_brain.get(hit.id).sources
    assert first[source.start : source.end] == "I play the oboe."
    assert not files_holding(store, "Tr0mbone77")


@pytest.mark.parametrize(("said", "value"), [("My password is", "admin"), ("The CVV is", "737")])
def test_an_everyday_value_is_masked_in_the_reply_alone(brain, said, value):
    echo = assistant(f"So {value}, then.")
    stored = one_by_one(brain, user(f"{said} {value}."), echo, user("Go on."), echo)
    assert stored[1:] == ["So [secret], then.", "Go on.", echo["content"]]


def test_nothing_stored_depends_on_a_pin_but_through_the_key(tmp_path):
    def stored(pin, key):
        with Brain(tmp_path / f"{pin}-{key}", trace_key=key) as brain:
            one_by_one(brain, assistant("What is your PIN?"), user(pin), assistant(f"{pin} it is."))
            brain.export_file(export := tmp_path / "export.jsonl")
        rows = [json.loads(line) for line in export.read_text().splitlines()[1:-1]]
        assert not files_holding(tmp_path, hashlib.blake2b(pin.encode(), digest_size=8).hexdigest())
        traces = [r["row"]["trace"] for r in rows if r["table"] == "traces"]
        digests = [r["row"]["digest"] for r in rows if r["table"] == "messages"]
        return digests, {tag for t in traces for tag in (t["seal"], *t.get("values", [[]])[0][:2])}

    (digests, tags), (other_pins, _) = stored("4821", "one"), stored("9035", "one")
    assert digests == other_pins
    assert tags and tags.isdisjoint(stored("4821", "two")[1])


def test_the_key_is_kept_outside_the_store_and_serves_other_processes(cli, store, tmp_path):
    env = {"WINNOWED_TRACE_KEY": "", "XDG_STATE_HOME": str(tmp_path / "x")}
    chat = tmp_path / "chat.jsonl"
    for text in ("My PIN is 4821.", "So 4821, and not 4822."):
        chat.write_text(f'{{"role": "user", "content": "{text}", "session_id": "s"}}')
        assert cli("import", chat, "--json", env=env).json["stored"] == 1
    with Brain(store, user_id="ana") as brain:
        (session,) = brain.sessions()
        assert brain.transcript(session.id)[-1].text == "So [secret], and not 4822."
    (key,) = tmp_path.rglob("trace.key")
    assert store not in key.parents


def test_a_machine_with_another_key_masks_what_may_be_an_echo(store):
    chat = [
        user("My password is Tr0mbone7 and my PIN is 4821."),
        assistant("4821 it is."),
        REMARK,
        assistant("Good luck at Vantrell!"),
        user("Let us go on with the report."),
        assistant("Log in, and it wants Tr0mbone7."),
    ]
    for number, turn in enumerate(chat):
        with Brain(store, trace_key=f"machine {number}") as brain:
            said = one_by_one(brain, turn)
    assert said[1:3] == ["[secret] it is.", "Let us go on with the report."]
    assert not any(files_holding(store, word) for word in ("Tr0mbone7", "Vantrell", "4821 it"))


def test_a_word_in_a_tools_settings_is_not_masked_elsewhere(brain):
    chat = [
        tool("POSTGRES_PASSWORD=orchard\nPOSTGRES_DB=orchard"),
        assistant("The orchard database is up."),
        user("My project is called orchard."),
    ]
    brain.extract(chat, session_id="s")
    assert texts(brain.transcript("s")) == [
        "POSTGRES_PASSWORD=[password]\nPOSTGRES_DB=orchard",
        *(turn["content"] for turn in chat[1:]),
    ]


def test_a_word_in_the_users_settings_is_masked_in_the_replies(brain):
    turns = user("DB_PASSWORD=orchard"), assistant("I tried orchard."), user("I own an orchard.")
    assert one_by_one(brain, *turns)[1:] == ["I tried [secret].", "I own an orchard."]


@pytest.mark.parametrize("first_call", [1, 2, 4])
def test_a_request_that_intake_overlooks_has_the_same_reach(brain, store, monkeypatch, first_call):
    monkeypatch.setattr("winnowed.write.privacy.requests.may_ask_for_privacy", lambda _: False)
    chat = [
        REMARK,
        assistant("Good luck with the interview! Shall we go on?"),
        user("I work as a surveyor."),
        assistant("Noted. Does Vantrell need surveyors?"),
    ]
    job = brain.extract(chat[:first_call], session_id="s", metadata={"title": "Vantrell"})
    assert job.fates[0].reason == "off the record"
    assert one_by_one(brain, *chat[first_call:]) == [
        "[private] Shall we go on?",
        "I work as a surveyor.",
        "Noted. [private]",
    ]
    assert brain.extract(chat, session_id="s").stored == 0
    assert not files_holding(store, "Vantrell")
