"""Every route in the OpenAPI document, tried by every caller who should get nothing from it."""

import pytest

from tests.helpers import texts
from tests.server.generated import SECRET, attempts, ids_in, rows_of, seed, send
from winnowed import AccessError
from winnowed.api.operations import INTERNAL, OPERATIONS
from winnowed.store import keys


def test_the_generated_requests_cover_the_document_and_every_served_operation(api):
    documented = {
        (method.upper(), path)
        for path, methods in api.get("/openapi.json").json()["paths"].items()
        for method in methods
    }
    tried = {(endpoint.method, endpoint.path) for endpoint, _, _ in attempts(["x"])}
    assert documented == tried - {("POST", f"/v1/operations/{name}") for name in INTERNAL}
    for name, operation in OPERATIONS.items():
        assert (("POST", f"/v1/operations/{name}") in tried) != operation.local
        if operation.local:
            assert api.post(f"/v1/operations/{name}", json={}).status_code == 404
        else:
            assert "Path" not in str(operation.signature), f"{name} could read the server's files"


def test_no_route_answers_without_a_live_key(server):
    revoked = server.key()
    working = server.http(revoked)
    assert working.get("/v1/stats").status_code == 200
    keys.revoke(server.database, revoked)
    for client in (server.http(), server.http("wnw_guess"), working):
        for attempt in attempts(["x"]):
            assert send(client, *attempt).status_code == 401, attempt[1]
        assert client.get("/metrics").status_code == 401
        assert client.post("/mcp", json={}).status_code == 401


def test_nothing_leaks_and_nothing_changes(any_server):
    server, owners = any_server, ("ana", "space:board")
    ana = server.brain(server.key(), user_id="ana")
    seed(ana)
    seed(ana.space("board"))
    before = rows_of(server.database, *owners)
    ids = ids_in(rows_of(server.database, "ana"))

    reader = server.http(server.key(read_only=True))
    bob = server.http(server.key(user_id="bob", spaces=("lunch",)))
    stranger = server.http(server.key("globex"))
    revealing = set()
    for attempt in attempts(ids):
        endpoint = attempt[0]
        read = send(reader, *attempt, user_id="ana")
        assert read.status_code < 500, read.text
        assert read.status_code in (403, 422) or not endpoint.writes, endpoint.path
        revealing |= {endpoint.name} if SECRET in read.text else set()
        for reply in (send(bob, *attempt), send(stranger, *attempt, user_id="ana")):
            assert reply.status_code < 500, reply.text
            assert SECRET.lower() not in reply.text.lower(), endpoint.path
    for attempt in (attempt for attempt in attempts(ids[:1]) if attempt[0].scoped):
        for client, scope in (
            (bob, {"user_id": "ana"}),
            (bob, {"space": "board"}),
            (bob, {"user_id": "space:board"}),
            (stranger, {"tenant": "acme", "user_id": "ana"}),
        ):
            assert send(client, *attempt, **scope).status_code in (403, 422), attempt[1]

    assert rows_of(server.database, *owners) == before
    # The same requests do reveal the secret to a key that may read it.
    assert revealing >= {"recall", "context", "get", "history", "transcript", "job", "memories"}


def test_a_bound_key_reaches_its_user_and_its_spaces(server):
    admin = server.brain(server.key())
    admin.space("board").remember(f"The merger is with {SECRET} Airways.")
    admin.space("lunch").remember("The team lunch is on Fridays.")
    bob = server.brain(server.key(user_id="bob", spaces=("lunch",)))
    bob.remember("I never eat lunch before one.")

    assert len(texts(admin.scoped(user_id="bob").memories())) == 1
    assert {hit.space for hit in bob.recall("When is lunch?", spaces=["lunch"])} == {None, "lunch"}
    for refused in (
        lambda: bob.recall("merger", spaces=["board"]),
        lambda: bob.context("merger", spaces=["lunch", "board"]),
        lambda: bob.space("board").remember("There is no merger."),
        lambda: bob.scoped(user_id="ana").stats(),
    ):
        with pytest.raises(AccessError):
            refused()


def test_only_a_key_for_the_whole_tenant_reads_its_usage_and_audit_trail(server):
    bound = server.http(server.key(user_id="bob"))
    assert bound.get("/v1/key").json()["grant"]["user_id"] == "bob"
    assert bound.get("/v1/usage").status_code == bound.get("/v1/audit").status_code == 403
    other = server.http(server.key("globex"))
    assert [event["operation"] for event in other.get("/v1/audit").json()["items"]] == [
        "create_key"
    ]


def test_a_tenant_lists_its_own_users_and_spaces_but_not_the_forgotten(any_server):
    server = any_server
    key = server.key()
    admin, api = server.brain(key), server.http(key)
    others = admin.space("board"), server.brain(server.key("globex"), user_id="eve")
    for brain in (*(admin.scoped(user_id=name) for name in ("ana", "bob", "zoë")), *others):
        brain.remember("I keep bees.")
    admin.scoped(user_id="bob").forget(everything=True)

    first = api.get("/v1/users?limit=2").json()
    rest = api.get("/v1/users", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    listed = [(each["user_id"], each["space"]) for each in first["items"] + rest["items"]]
    assert (listed, rest["next_cursor"]) == ([("ana", None), (None, "board"), ("zoë", None)], None)
    assert server.http(server.key(user_id="ana")).get("/v1/users").status_code == 403
