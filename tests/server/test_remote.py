import asyncio
import threading
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

import winnowed
from tests.backends import serving
from tests.helpers import texts, user
from winnowed import AsyncBrain, Brain
from winnowed.api import remote
from winnowed.api.operations import OPERATIONS
from winnowed.domain.access import Grant
from winnowed.store import keys

AT = datetime(2026, 3, 1, 9, 30, tzinfo=timezone(timedelta(hours=9)))
CHAT = [
    "I moved to Lisbon last week.",
    "My sister Mara is a vet in Porto.",
    "I am allergic to peanuts.",
    "We decided to use Postgres for the billing service.",
    "I ran a half marathon yesterday.",
    "Thanks, that helps.",
]
QUESTIONS = [
    "Where do I live?",
    "What does Mara do?",
    "billing database",
    "What did I do in February?",
]


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(remote, "FIRST_PAUSE_SECONDS", 0.001)


@contextmanager
def standing_in(answer):
    """A server whose `answer(handler, body)` gives a status and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if reply := answer(self, self.rfile.read(int(self.headers["Content-Length"]))):
                self.send_response(reply[0])
                self.end_headers()
                self.wfile.write(reply[1])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{httpd.server_port}"
        finally:
            httpd.shutdown()


def ranking(brain):
    brain.extract([user(line, id=str(n)) for n, line in enumerate(CHAT)], session_id="s", at=AT)
    return [
        [
            (hit.kind, hit.text, round(hit.score, 6), hit.message_ids)
            for hit in brain.recall(question, now=AT)
        ]
        for question in QUESTIONS
    ]


def test_recall_ranks_the_same_on_every_backend(any_brain, tmp_path):
    with Brain(tmp_path / "reference", user_id="ana") as reference:
        expected = ranking(reference)
    assert all(expected[:3])
    assert ranking(any_brain) == expected


def test_records_come_back_as_they_are_in_process(store):
    with serving(store) as (url, database), Brain(store, agent_id="a", project="p/ü ?") as near:
        key = keys.create(database, Grant(tenant="default"))[1]
        with Brain(url, api_key=key, agent_id="a", project="p/ü ?") as far:
            job = far.extract(list(map(user, CHAT)), at=AT, metadata={"n": [1.5, None, "é"]})
            assert job == near.job(job.id)
            assert job.memories[0].said_at.utcoffset() == AT.utcoffset()
            assert far.reflect(job.session_id) == near.episodes()[0]
            assert far.recall("Lisbon", now=AT) == near.recall("Lisbon", now=AT)
            assert far.transcript(job.session_id) == near.transcript(job.session_id)
            assert list(far.memories()) == list(near.memories())


def test_every_served_operation_has_a_result_that_can_be_read_back():
    for operation in OPERATIONS.values():
        if not operation.local:
            assert operation.result.json_schema(mode="validation"), operation.name


def test_errors_are_the_same_as_in_process(server, brain):
    far = server.brain(server.key())
    for call in (
        lambda b: b.get("mem_missing"),
        lambda b: b.extract([{"role": "wizard", "content": "x"}]),
        lambda b: b.remember("x" * 30_000),
    ):
        with pytest.raises(winnowed.WinnowedError) as expected:
            call(brain)
        with pytest.raises(type(expected.value)) as raised:
            call(far)
        assert str(raised.value) == str(expected.value)
    with pytest.raises(winnowed.AccessError, match="keys create"):
        server.brain(None).stats()
    with pytest.raises(winnowed.InputError, match="JSON"):
        far.remember("I keep bees.", metadata={"hive": object()})


def test_the_async_brain_works_remotely(server):
    async def use():
        async with AsyncBrain(server.url, api_key=server.key()) as brain:
            await brain.remember("I keep bees.")
            return await asyncio.gather(*(brain.recall("bees") for _ in range(3)))

    assert all("bees" in texts(hits)[0] for hits in asyncio.run(use()))


def test_a_write_is_retried_and_happens_once(server):
    faults = [None, (503, b"busy")]

    def lose_answers(handler, body):
        headers = {name: handler.headers[name] for name in ("Authorization", "Idempotency-Key")}
        reply = httpx.post(server.url + handler.path, content=body, headers=headers, verify=False)
        return faults.pop() if faults else (reply.status_code, reply.content)

    key = server.key()
    with standing_in(lose_answers) as url, Brain(url, api_key=key) as brain:
        made = brain.remember("I keep bees.")
    assert faults == []
    assert [(m.id, m.repetitions) for m in server.brain(key).memories()] == [(made.id, 0)]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "Cannot reach"),
        ((200, b"<html>"), "cannot read"),
        ((404, b'{"error": "needs_extra", "detail": "x"}'), "answered 404"),
        ((502, b"Bad gateway"), "answered 502"),
    ],
)
def test_a_server_that_is_not_ours_gives_a_clear_error(reply, message):
    failing = pytest.raises(winnowed.RemoteError, match=message)
    with standing_in(lambda *_: reply) as url, Brain(url, api_key="k") as brain, failing:
        brain.stats()


def test_a_silent_server_times_out():
    released = threading.Event()
    with (
        standing_in(lambda *_: released.wait(30) and None) as url,
        Brain(url, timeout=0.1) as brain,
    ):
        with pytest.raises(winnowed.RemoteError, match="did not answer within"):
            brain.stats()
        released.set()


def test_a_client_is_warned_that_its_protective_settings_are_the_servers(server, caplog):
    with Brain(f"{server.url}/v1/", api_key=server.key(), keep_messages=False) as brain:
        assert brain.stats().messages == 0
    assert "`keep_messages` has no effect" in caplog.text
