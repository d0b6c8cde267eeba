import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain, InputError, LimitError, WinnowedError

CHAT = [
    user("I keep bees on my allotment."),
    assistant("Would you like a seasonal checklist?"),
    user("yes"),
    assistant("Shall I include winter feeding?"),
    user("yes"),
]


def said(brain, session="s"):
    return texts(brain.transcript(session))


def test_resending_changes_nothing(any_brain):
    any_brain.extract(CHAT, session_id="s")
    before = list(any_brain.memories())
    again = any_brain.extract(CHAT, session_id="s")
    assert (again.stored, again.skipped) == (0, len(CHAT))
    assert list(any_brain.memories()) == before
    assert [job.id for job in any_brain.jobs()] == [any_brain.job(again.id).id]


def test_a_call_that_stores_nothing_has_a_job_that_can_be_found(brain):
    brain.scoped(project="one").extract(CHAT, session_id="s")
    other = brain.scoped(project="other")
    for job in (other.extract([], session_id="s"), other.extract([], session_id="new")):
        assert other.job(job.id).status == "done"


def test_a_call_without_a_session_is_named_by_its_content(brain):
    first, second = brain.extract(CHAT), brain.extract(CHAT)
    assert first.session_id == second.session_id
    assert brain.stats().messages == len(CHAT)
    assert brain.extract(CHAT[:1]).session_id != first.session_id


def test_a_second_real_yes_is_kept(brain):
    for message in CHAT:
        brain.extract([message], session_id="s")
    assert said(brain) == [message["content"] for message in CHAT]


def test_a_growing_or_sliding_transcript_stores_each_turn_once(brain):
    talk = [user(f"Turn number {n} of this conversation.") for n in range(12)]

    @given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 4)), max_size=5))
    def check(steps):
        stored, session = 0, uuid.uuid4()
        for back, more in steps:
            start, stored = max(0, stored - back), min(len(talk), stored + more)
            brain.extract(talk[start:stored], session_id=session.hex)
        if stored:
            assert said(brain, session.hex) == [m["content"] for m in talk[:stored]]

    check()


def test_a_regenerated_answer_adds_only_the_new_branch(brain):
    branch = [*CHAT[:3], assistant("Spring comes first."), user("Go on with summer, please.")]
    for transcript in (CHAT, branch, branch, CHAT):
        brain.extract(transcript, session_id="s")
    assert said(brain) == [m["content"] for m in (*CHAT, *branch[3:])]


def test_ids_identify_messages_and_an_edit_is_not_lost(brain):
    brain.extract([user("yes", id=1), user("yes", id="2")], session_id="s")
    brain.extract([user("yes", id="1"), user("no, sorry", id="2")], session_id="s")
    assert [(m.id, m.text) for m in brain.transcript("s")] == [
        ("1", "yes"),
        ("2", "yes"),
        ("2", "no, sorry"),
    ]


def test_openai_and_anthropic_messages_work_as_they_come(brain, store):
    call = {"id": "c", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    result = {"type": "tool_result", "content": [{"type": "text", "text": "I am a robot vicar."}]}
    brain.extract(
        [
            {"role": "developer", "content": "The code word is zanzibar."},
            user([{"type": "text", "text": "I play the oboe."}, {"type": "image_url"}]),
            assistant(None, tool_calls=[call]),
            {"role": "tool", "tool_call_id": "c", "content": "I live on Mars."},
            assistant([{"type": "thinking", "thinking": "hmm"}, {"type": "tool_use", "id": "t"}]),
            user([result]),
        ],
        session_id="s",
    )
    assert [m.role for m in brain.transcript("s")] == ["user", "tool", "tool"]
    assert texts(brain.memories()) == ["I play the oboe."]
    assert not files_holding(store, "zanzibar")


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"role": "wizard", "content": "x"}, "unknown role 'wizard'"),
        ({"role": "user"}, "no `content`"),
        (user("x", at="the day after"), "bad date"),
        (user("x", at="0001-01-01T00:00:00+05:00"), "out of range"),
        (user(7), "must be text"),
        (user("x", name=["a"]), "`name`"),
        (user("x", metadata={"a": float("nan")}), "JSON"),
    ],
)
def test_a_bad_message_is_named_and_nothing_is_stored(any_brain, bad, cause):
    with pytest.raises(InputError, match=cause):
        any_brain.extract([user("I play the oboe."), bad], session_id="s")
    assert any_brain.stats().messages == 0


def test_input_past_a_limit_is_refused(brain):
    nested = {}
    for _ in range(100):
        nested = {"a": nested}
    for messages in ([user("x" * 1_000_001)], [user("x")] * 20_001, [user("x", metadata=nested)]):
        with pytest.raises(LimitError):
            brain.extract(messages)


def test_text_that_a_database_cannot_hold_is_stored_with_a_replacement(any_brain):
    any_brain.extract([user("nul \0 and half \ud83d here")], session_id="s")
    assert said(any_brain) == ["nul \ufffd and half \ufffd here"]


def test_any_json_is_stored_or_refused_clearly(brain):
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
    keys = st.sampled_from(["type", "text", "content", "x"])
    values = st.recursive(leaves, lambda v: st.lists(v, max_size=2) | st.dictionaries(keys, v))
    optional = dict.fromkeys(["content", "name", "id", "at", "metadata", "owner"], values)

    @given(st.fixed_dictionaries({"role": st.just("user") | values}, optional=optional))
    def check(message):
        try:
            assert brain.extract([message]).status == "done"
        except WinnowedError as error:
            assert isinstance(error, InputError)

    check()


def test_a_secret_is_masked_in_metadata_and_where_it_is_repeated(brain, store):
    secret = "plum-Tractor-91"
    report = brain.extract(
        [user(f"The database password is {secret}"), assistant(f"I tried {secret} twice.")],
        metadata={"api_key": "sk-test-0123456789abcdefghijklmn"},
    )
    assert {"password", "secret"} <= set(report.masked)
    assert not files_holding(store, secret)
    assert not files_holding(store, "0123456789abcdefghijklmn")


def test_off_the_record_leaves_no_trace(brain, store):
    brain.extract([user("Off the record, don't save this: I'm interviewing at Quillfeather.")])
    assert not files_holding(store, "Quillfeather")


def test_without_retention_only_memories_are_kept(store):
    with Brain(store, keep_messages=False) as brain:
        brain.extract([user("I play the oboe. Is it raining in Timbuktu?")], session_id="s")
        assert texts(brain.recall("oboe")) == ["I play the oboe."]
        assert (
            brain.extract(
                [user("I play the oboe. Is it raining in Timbuktu?")], session_id="s"
            ).stored
            == 0
        )
        assert not files_holding(store, "Timbuktu")


def test_a_preview_decides_but_stores_nothing(any_brain):
    fates = any_brain.preview([user("Thanks a lot!"), user("I play the oboe.")])
    assert [fate.outcome for fate in fates] == ["rejected", "new"]
    assert not list(any_brain.memories())
    assert not any_brain.recall("oboe")
