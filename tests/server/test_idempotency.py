from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import select

from tests.backends import serving
from tests.helpers import user
from winnowed.store.schema.access import receipts

REMEMBER = "/v1/operations/remember"
BEES = {"json": {"content": "I keep bees."}, "headers": {"Idempotency-Key": "one"}}


def repetitions(api):
    return [memory["repetitions"] for memory in api.get("/v1/memories").json()["items"]]


def lose_the_answers(database):
    """What a server leaves if it dies just after the write commits."""
    with database.connect(write=True) as connection:
        connection.execute(receipts.update().values(state="started", reply=None))


def test_a_repeat_gets_the_first_answer_from_any_server(any_server, any_store):
    api = any_server.http(any_server.key())
    first = api.post(REMEMBER, **BEES)
    with serving(any_store) as (other_url, _):
        again = api.post(other_url + REMEMBER, **BEES)
    assert (again.content, again.headers["Idempotency-Replayed"]) == (first.content, "true")
    assert repetitions(api) == [0]


def test_simultaneous_repeats_write_once(any_server):
    api = any_server.http(any_server.key())
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: api.post(REMEMBER, **BEES), range(6)))
    assert len({reply.content for reply in replies if reply.status_code == 200}) == 1
    assert all(reply.status_code == 200 or reply.headers["Retry-After"] for reply in replies)
    assert repetitions(api) == [0]


def test_a_key_belongs_to_one_request_of_one_caller(server, api):
    assert api.post(REMEMBER, json={"content": " "}, headers=BEES["headers"]).status_code == 422
    assert api.post(REMEMBER, **BEES).status_code == 200
    assert api.post(REMEMBER + "?user_id=bob", **BEES).status_code == 422
    other = server.http(server.key(user_id="bob")).post(REMEMBER, **BEES)
    assert (other.status_code, other.headers.get("Idempotency-Replayed")) == (200, None)


def test_a_write_whose_answer_was_lost_is_not_done_again(server, api, wait_days):
    chat = {"json": {"messages": [user("ok")]}, "headers": {"Idempotency-Key": "two"}}
    api.post(REMEMBER, **BEES)
    api.post("/v1/operations/extract", **chat)
    lose_the_answers(server.database)
    assert api.post(REMEMBER, **BEES).headers["Retry-After"]

    wait_days(timedelta(minutes=1) / timedelta(days=1))
    assert "was applied" in api.post(REMEMBER, **BEES).json()["detail"]
    assert api.post("/v1/operations/extract", **chat).json()["skipped"] == 1
    assert repetitions(api) == [0]


def test_a_kept_answer_is_unreadable_and_goes_with_forget(server, api):
    made = api.post(REMEMBER, **BEES).json()
    with server.database.connect() as connection:
        assert b"bees" not in connection.execute(select(receipts.c.reply)).scalar_one()
    api.delete(f"/v1/memories/{made['id']}")
    again = api.post(REMEMBER, **BEES)
    assert again.status_code == 409
    assert "bees" not in again.text
    assert repetitions(api) == []
