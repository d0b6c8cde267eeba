"""What the apps really write, beyond the plain case of each format."""

import json

import pytest

from tests.importers.samples import (
    FILES,
    ISO,
    REPLY,
    SAID,
    chatgpt_conversation,
    code_record,
    codex_record,
    lines,
    telegram_message,
)
from winnowed import WinnowedError
from winnowed.transfer.importers.compressed import zstd

CODEX = FILES["codex.jsonl"][1]


@pytest.fixture
def load(brain, tmp_path):
    def stored_from(name, content):
        (tmp_path / "chats").mkdir(exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "chats" / name).write_bytes(data)
        assert not brain.import_file(tmp_path / "chats").unknown
        sessions = sorted(brain.sessions(), key=lambda session: session.started_at)
        return [message for session in sessions for message in brain.transcript(session.id)]

    return stored_from


def test_codex_sessions_that_were_compressed_are_read_once(load):
    assert len(load("rollout.jsonl", CODEX)) == 2
    grown = CODEX + lines(codex_record("user", "Thanks"))
    stored = load("rollout.jsonl.zst", zstd.compress(grown.encode()))
    assert [message.text for message in stored] == [SAID, REPLY, "Thanks"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zstd.compress(CODEX.encode())[:-9], "cannot be unpacked"),
        (b"not compressed", "cannot be unpacked"),
        (zstd.compress(CODEX.encode() + b" " * 21_000_000), "unpacks to over"),
    ],
    ids=["cut off", "damaged", "bomb"],
)
def test_a_bad_compressed_log_is_named(load, content, cause):
    with pytest.raises(WinnowedError, match=f"rollout.jsonl.zst: .*{cause}"):
        load("rollout.jsonl.zst", content)


def test_codex_rollbacks_and_editor_context_are_left_out(load):
    undo = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    asked = "# Context from my IDE setup:\n## Open tabs:\n- a.py\n## My request for Codex:\nFix it"
    undone = codex_record("user", "I moved to Porto."), codex_record("assistant", "Nice")
    stored = load("rollout.jsonl", CODEX + lines(*undone, undo, codex_record("user", asked)))
    assert [message.text for message in stored] == [SAID, REPLY, "Fix it"]


def test_what_is_typed_while_claude_code_works_is_kept(load):
    def queued(uuid, parent, mode):
        attachment = {"type": "queued_command", "prompt": f"A {mode}", "commandMode": mode}
        record = {"type": "attachment", "uuid": uuid, "parentUuid": parent, "timestamp": ISO}
        return record | {"attachment": attachment}

    first = code_record("a", None, "user", SAID)
    log = lines(first, queued("b", "a", "task-notification"), queued("c", "b", "prompt"))
    assert [(m.text, m.owner) for m in load("s.jsonl", log)] == [(SAID, True), ("A prompt", True)]


def test_older_chatgpt_citations_are_dropped(load):
    export = [chatgpt_conversation(said="It is sunny【4:0†source】.")]
    assert load("conversations.json", json.dumps(export))[0].text == "It is sunny."


def test_older_telegram_exports_still_show_the_owner(load):
    chat = {"name": "Ben", "messages": [telegram_message(1, "A. S.", SAID) | {"from_id": 7}]}
    export = {"personal_information": {"user_id": 7}, "chats": {"list": [chat]}}
    assert load("result.json", json.dumps(export))[0].owner


@pytest.mark.parametrize(
    "header",
    [
        "14.3.2025 klo 21.30 - ",
        "14.03.25, 9:30 nachm. - ",
        "2025. 3. 14. 오후 9:30 - ",
        "3/14/25, 9:30:00 PM: ",
        "14/3/2025, 9:30 p. m. - ",
    ],
)
def test_whatsapp_in_other_locales(load, header):
    chat = f"{header}Ana: {SAID}\n{header}Ana: PTT-20250314-WA0014.opus (archivo adjunto)\n"
    [said] = load("chat.txt", chat)
    assert (said.text, said.at.isoformat()) == (SAID, "2025-03-14T21:30:00+00:00")


def test_one_dotted_date_with_the_month_first_settles_the_others(load):
    chat = f"[10.12.21, 15:21:43] Ana: {SAID}\n[10.24.21, 15:21:43] Ben: {REPLY}\n"
    assert [message.at.month for message in load("chat.txt", chat)] == [10, 10]


@pytest.mark.parametrize("padding", [0, (1 << 18) - 300])
def test_an_endless_number_is_refused_but_not_in_a_string(load, padding):
    def chat(value):
        return f'[{{"role": "user", "content": "\\"Hi\\\\", {" " * padding}"size": {value}}}]'

    with pytest.raises(WinnowedError, match="a number in it"):
        load("chat.json", chat("7" * 5000))
    assert len(load("chat.json", chat(f'"{"7" * 5000}"'))) == 1


def test_a_transcript_copied_from_a_web_page(load):
    copied = "[2025-03-14 09:30] Ana: Hello\n[2025-03-14 09:31] Ben: Hi\n".replace(" ", "\u00a0")
    assert [(m.name, m.at.minute) for m in load("call.txt", copied)] == [("Ana", 30), ("Ben", 31)]


def test_slack_enterprise_exports_name_their_users(load, tmp_path):
    (tmp_path / "chats/general").mkdir(parents=True)
    users = [{"id": "U1", "profile": {"real_name": "Ana"}}]
    (tmp_path / "chats/org_users.json").write_text(json.dumps(users))
    day = [{"type": "message", "ts": "1741944600.0", "user": "U1", "text": SAID}]
    assert load("general/2025-03-14.json", json.dumps(day))[0].name == "Ana"


def test_the_branch_that_claude_names_as_current_is_the_live_one(load):
    [chat] = json.loads(FILES["claude.json"][1])
    export = json.dumps([chat | {"current_leaf_message_uuid": "b"}])
    assert load("conversations.json", export)[1].text == "A first try"
