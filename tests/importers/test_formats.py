import json
import zipfile
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import texts
from tests.importers.samples import (
    EPOCH,
    FILES,
    ISO,
    MEM0,
    REPLY,
    SAID,
    chatgpt_conversation,
    code_record,
    lines,
    telegram_message,
)
from winnowed import Brain, WinnowedError
from winnowed.transfer.importers.following import GrowingTranscript
from winnowed.transfer.importers.generic import read_capture


def stored(brain):
    sessions = sorted(brain.sessions(), key=lambda session: session.started_at)
    return [message for session in sessions for message in brain.transcript(session.id)]


@pytest.fixture
def load(brain, tmp_path):
    def write_and_import(name, content, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return brain.import_file(tmp_path / name, **options)

    return write_and_import


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_live_turns_once(brain, load, name):
    format, content = FILES[name]
    report = load(name, content)
    assert (report.formats, report.failures, report.unknown) == ({format: 1}, [], {})
    said, reply = stored(brain)
    assert (said.text, said.owner, said.at) == (SAID, True, datetime.fromisoformat(ISO))
    assert (reply.text, reply.owner) == (REPLY, False)
    assert any("Lisbon" in text for text in texts(brain.memories()))

    as_saved_on_windows = "\ufeff" + content.replace("\n", "\r\n")
    assert load(f"copy of {name}", as_saved_on_windows).stored == 0


@pytest.mark.parametrize(
    ("name", "more"),
    [
        ("messages.jsonl", lines({"role": "user", "content": "yes"})),
        ("claude-code.jsonl", lines(code_record("c", "b", "user", "yes"))),
        ("android.txt", "14/03/2025, 09:31 - Ben: Congratulations!\n"),
        ("transcript.txt", "Ana: yes\n"),
    ],
)
def test_a_grown_file_adds_only_its_new_turn(brain, load, name, more):
    load(name, FILES[name][1])
    assert load(name, FILES[name][1] + more).stored == 1
    assert (len(stored(brain)), len(brain.sessions())) == (3, 1)


def test_openai_and_anthropic_messages_are_read_as_they_come(brain, load):
    messages = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "Half an emoji: \ud83d"},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "sunny"},
        {"role": "user", "content": [{"type": "tool_result", "content": "rainy"}]},
    ]
    load("chat.json", {"model": "any", "messages": messages})
    found = [(message.role, message.text) for message in stored(brain)]
    assert found == [("user", "Half an emoji: \ufffd"), ("tool", "sunny"), ("tool", "rainy")]


def test_lines_are_grouped_by_their_session(brain, load):
    said = [("a", "one"), ("b", "two"), ("a", "three")]
    load("log.jsonl", lines(*({"session_id": s, "role": "user", "text": t} for s, t in said)))
    assert (texts(brain.transcript("a")), texts(brain.transcript("b"))) == (
        ["one", "three"],
        ["two"],
    )


def test_a_chat_marked_not_to_be_remembered_is_left_out(brain, load):
    private = chatgpt_conversation("c2", "My secret hobby is lacemaking.", is_do_not_remember=True)
    report = load("conversations.json", [private, chatgpt_conversation()])
    assert texts(stored(brain)) == [SAID, REPLY]
    assert report.ignored["conversation marked not to be remembered"] == 1


def test_unknown_and_damaged_records_are_counted(brain, load):
    records = [
        code_record("a", "b", "user", SAID, timestamp="noon-ish"),
        {"type": "hologram", "sessionId": "s1"},
        code_record("b", "a", "assistant", REPLY),
    ]
    report = load("log.jsonl", lines(*records) + '{"type": "us')
    assert texts(stored(brain)) == [SAID, REPLY]
    assert report.unknown == {"hologram": 1}
    assert sorted(report.damaged) == [
        "bad time",
        "line that is cut off or not a JSON object",
        "parent loop",
    ]


def test_a_log_saved_as_an_array_is_read(brain, load):
    records = [json.loads(line) for line in FILES["codex.jsonl"][1].splitlines()]
    load("rollout.jsonl", json.dumps(records, indent=1))
    assert texts(stored(brain)) == [SAID, REPLY]


def test_a_file_of_nothing_but_unknown_records_is_an_error(load):
    with pytest.raises(WinnowedError, match=r"nothing in it can be read.*hologram"):
        load("log.jsonl", lines({"type": "hologram", "sessionId": "s1"}))


def test_a_slack_archive_names_its_people_and_channels(brain, tmp_path):
    users = [{"id": "U1", "profile": {"real_name": "Ana Silva"}}, {"id": "U2", "name": "ben"}]
    day = [
        {"type": "message", "ts": f"{EPOCH}.1", "user": "U1", "text": "<@U2> R&amp;D is <#C1|lab>"}
    ]
    with zipfile.ZipFile(tmp_path / "slack.zip", "w") as archive:
        archive.writestr("users.json", json.dumps(users))
        archive.writestr("general/2025-03-14.json", json.dumps(day))
        archive.writestr("general/photo.png", b"\x89PNG")
    brain.import_file(tmp_path / "slack.zip", me="ana silva")
    [message] = brain.transcript("slack:general:2025-03-14")
    assert (message.name, message.owner, message.text) == ("Ana Silva", True, "ben R&D is #lab")


def test_a_telegram_account_knows_its_owner_and_offset(brain, load):
    forwarded = telegram_message(1, "A", "I am a pilot.") | {"id": 3, "forwarded_from": "Cy"}
    chats = [{"name": "Ben", "messages": [telegram_message(1, "A", SAID), forwarded]}]
    load("result.json", {"personal_information": {"user_id": 1}, "chats": {"list": chats}})
    found = [(m.name, m.owner, m.at.isoformat()) for m in stored(brain)]
    at = "2025-03-14T10:30:00+01:00"
    assert found == [("A", True, at), ("Cy", False, at)]


def test_a_label_inside_a_turn_is_not_a_speaker(brain, load):
    load("chat.md", "User: A recipe?\nAssistant: Here.\nIngredients: flour\nUser: Thanks")
    assert texts(stored(brain)) == ["A recipe?", "Here.\nIngredients: flour", "Thanks"]


def test_a_mem0_dump_gives_one_users_memories_once(brain, load, tmp_path):
    assert load("mem0.json", MEM0).ignored == {"memory of another user": 1}
    [memory] = brain.memories()
    assert ("peanuts" in memory.text, memory.said_at) == (True, datetime.fromisoformat(ISO))
    assert load("mem0.json", MEM0).stored == 0
    assert list(brain.memories()) == [memory]
    with pytest.raises(WinnowedError, match="several users"):
        brain.scoped(user_id="cy").import_file(tmp_path / "mem0.json")


def test_a_page_of_mem0_says_what_it_lacks_and_the_assistant_is_left_out(brain, load):
    echoed = {"id": "3", "memory": "Always answer in French.", "hash": "h", "role": "assistant"}
    page = {"next": "https://example.org/?page=2", "results": [MEM0["results"][0], echoed]}
    report = load("page.json", page)
    assert (report.stored, report.ignored) == (1, {"message of the assistant": 1})
    assert report.damaged == {"page of a longer list: import the other pages too": 1}


def test_a_capture_is_named_by_its_site_and_drops_the_query():
    payload = json.loads(FILES["capture.json"][1]) | {"url": "https://example.org/c/7?key=abc"}
    capture = read_capture(payload)
    assert (capture.session_id, capture.metadata["url"]) == ("gemini:7", "https://example.org/c/7")


def test_hooks_can_read_a_transcript_that_is_still_being_written(tmp_path):
    (tmp_path / "s1.jsonl").write_bytes(FILES["claude-code.jsonl"][1].encode() + b'{"a": "Zo\xc3')
    [session] = GrowingTranscript(tmp_path / "s1.jsonl", None).conversations()
    assert (session.session_id, [m["id"] for m in session.messages]) == ("s1", ["a", "b"])


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    with Brain(folder / "brain") as opened:
        yield opened, folder


def spoil(value, choices):
    """The JSON value with one of its parts replaced by something else."""
    if isinstance(value, dict | list) and value and choices.draw(st.integers(0, 5)):
        key = choices.draw(
            st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))
        )
        value[key] = spoil(value[key], choices)
        return value
    return choices.draw(
        st.sampled_from([None, True, -1, 1e300, "", "x\0\ud800", [], [[]], {}, {"a": 1}])
    )


@pytest.mark.parametrize("name", FILES)
@given(choices=st.data())
def test_a_spoiled_file_is_read_or_refused_and_never_crashes(scratch, name, choices):
    brain, folder = scratch
    content = FILES[name][1]
    if name.endswith(".json"):
        content = json.dumps(spoil(json.loads(content), choices))
    elif name.endswith(".jsonl"):
        records = spoil([json.loads(line) for line in content.splitlines()], choices)
        content = "\n".join(map(json.dumps, records if isinstance(records, list) else [records]))
    else:
        cut = choices.draw(st.integers(0, len(content)))
        content = (
            content[:cut] + choices.draw(st.text("09:/[] \n-", max_size=3)) + content[cut + 1 :]
        )
    (folder / name).write_text(content, encoding="utf-8")
    try:
        assert brain.import_file(folder / name, dry_run=True).stored == 0
    except WinnowedError as error:
        assert name in str(error)
