import json
import random

import pytest

from winnowed.integrations.hooks.capture import Capture

SAID = ["Why is the café page slow?", "It loads every order.", "yes", "Done.", "yes", "Done."]


def claude_code(texts):
    for n, text in enumerate(texts):
        role = "assistant" if n % 2 else "user"
        place = {"uuid": f"u{n}", "parentUuid": f"u{n - 1}" if n else None, "sessionId": "s"}
        stamp = f"2026-03-01T10:0{n}:00Z"
        yield {"type": role, "message": {"content": text}, "timestamp": stamp, **place}


def codex(texts):
    yield {"type": "session_meta", "payload": {"id": "s"}}
    for n, text in enumerate(texts):
        content = [{"type": "text", "text": text}]
        payload = {"type": "message", "role": "assistant" if n % 2 else "user", "content": content}
        yield {"type": "response_item", "payload": payload, "timestamp": f"2026-03-01T10:0{n}:00Z"}


def written(records):
    return "\n".join(json.dumps(each, ensure_ascii=False) for each in records).encode()


def stored(brain):
    return [message.text for message in brain.transcript("s")]


@pytest.mark.parametrize("agent", [claude_code, codex])
def test_a_transcript_caught_at_any_byte_is_stored_once(brain, tmp_path, agent):
    whole, path = written(agent(SAID)), tmp_path / "s.jsonl"
    capture = Capture(brain, path)
    cuts = {*random.Random(0).sample(range(len(whole)), 25), whole.index("é".encode()) + 1}
    for cut in [*sorted(cuts), len(whole)]:
        path.write_bytes(whole[:cut])
        capture.store_new_turns(close=False)
    assert stored(brain) == SAID


@pytest.mark.parametrize("agent", [claude_code, codex])
def test_a_transcript_that_is_rewritten_is_read_from_its_start(brain, tmp_path, agent):
    path = tmp_path / "s.jsonl"
    capture = Capture(brain, path)
    path.write_bytes(written(each | {"padding": "x" * 500} for each in agent(SAID[:2])))
    capture.store_new_turns(close=False)
    path.write_bytes(written(agent(SAID[:4])))
    capture.store_new_turns(close=False)
    assert stored(brain) == SAID[:4]
