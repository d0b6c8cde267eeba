import json
import logging

import pytest

from tests.helpers import files_holding, user
from winnowed.api.operations import OPERATIONS
from winnowed.domain.access import Grant, Quota
from winnowed.server.access import Principal
from winnowed.server.logs import JsonFormatter
from winnowed.server.options import ServerOptions
from winnowed.store import keys

EXTENSION = "chrome-extension://abcdef"
REMEMBER = "/v1/operations/remember"


def test_probes_need_no_key(server):
    anyone = server.http()
    assert anyone.get("/health").json()["status"] == "ok"
    assert anyone.get("/ready", headers={"Host": "10.0.0.7:8000"}).status_code == 200


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "error"),
    [
        ("GET", "/v1/memories/mem_missing", None, 404, "NotFoundError"),
        ("GET", "/v1/nothing", None, 404, "NotFoundError"),
        ("PUT", "/v1/memories", None, 405, "InputError"),
        ("GET", "/v1/memories?cursor=%25%25", None, 422, "InputError"),
        ("GET", "/v1/stats?user_id=%00", None, 422, "InputError"),
        ("POST", REMEMBER, b"{", 422, "InputError"),
        ("POST", "/v1/memories", b'{"memory": "x", "user_id": null}', 422, "InputError"),
        ("POST", REMEMBER, b"[]", 422, "InputError"),
        ("POST", REMEMBER, b"[" * 50_000, 422, "InputError"),
        ("POST", REMEMBER, b'{"content": "x", "colour": 1}', 422, "InputError"),
        ("POST", REMEMBER + "?user_id=a", b'{"content": "x", "user_id": "b"}', 422, "InputError"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors_are_problem_details(shared_api, method, path, body, status, error):
    reply = shared_api.request(method, path, content=body)
    assert reply.headers["content-type"] == "application/problem+json"
    assert (reply.status_code, reply.json()["status"]) == (status, status)
    assert reply.json()["error"] == error


def test_a_cursor_walks_every_record_once(api):
    for number in range(5):
        api.post(REMEMBER, json={"content": f"Locker {number} is painted {'rgbyk'[number]}."})
        api.post("/v1/memories?wait=true", json={"messages": [user(f"ok {number}")]})
    for path in ("/v1/memories", "/v1/sessions", "/v1/decisions", "/v1/audit"):
        whole, walked, query = api.get(path).json()["items"], [], {"limit": 2}
        while query.get("cursor", "") is not None:
            page = api.get(path, params=query).json()
            walked, query["cursor"] = walked + page["items"], page["next_cursor"]
        assert walked == whole
        assert len(whole) > 2


def test_a_memory_through_its_rest_routes(api):
    made = api.post(REMEMBER, json={"content": "I drive a Volvo.", "user_id": "ana"}).json()
    ana = {"user_id": "ana"}
    assert api.get(f"/v1/memories/{made['id']}").status_code == 404
    changed = api.patch(f"/v1/memories/{made['id']}", params=ana, json={"text": "I drive a Saab."})
    path = f"/v1/memories/{changed.json()['id']}"
    assert len(api.get(f"{path}/history", params=ana).json()) == 2
    assert "Saab" in api.post("/v1/recall", json={"query": "What do I drive?", **ana}).text
    assert api.delete(path, params=ana).status_code == 200
    assert api.get(path, params=ana).status_code == 404


def test_a_job_is_accepted_and_then_done(api):
    body = {"messages": [user("I live in Porto.")], "wait": False}
    accepted = api.post("/v1/operations/extract?user_id=ana", json=body)
    assert accepted.status_code == 202
    done = api.get(accepted.headers["Location"] + "&wait=30").json()
    assert done["status"] == "done"
    assert "Porto" in done["memories"][0]["text"]


def test_a_foreign_host_or_origin_is_refused(server, api):
    assert api.get("/v1/stats", headers={"Host": "evil.example"}).status_code == 403
    assert api.get("/v1/stats", headers={"Host": "localhost.evil.example"}).status_code == 403
    for origin in ("https://evil.example", "null", "http://127.0.0.1:1"):
        assert api.get("/v1/stats", headers={"Origin": origin}).status_code == 403
    assert api.get("/v1/stats", headers={"Origin": server.url}).status_code == 200
    assert api.get("/v1/stats", headers={"Host": "[::1]:8000"}).status_code == 200


@pytest.mark.parametrize(
    "server",
    [ServerOptions(port=0, allowed_hosts=("memory.example",), allowed_origins=(EXTENSION,))],
    indirect=True,
)
def test_allowed_hosts_and_origins_get_in(server, api):
    assert api.get("/v1/stats", headers={"Host": "Memory.example:443"}).status_code == 200
    asking = {"Origin": EXTENSION, "Access-Control-Request-Method": "POST"}
    preflight = server.http().options("/v1/memories", headers=asking)
    assert preflight.headers["Access-Control-Allow-Origin"] == EXTENSION


def test_a_keys_limits_on_body_batch_and_rate(server):
    small = server.http(server.key(max_body=200, max_batch=2))
    assert small.post(REMEMBER, json={"content": "x" * 200}).status_code == 413
    assert small.post(REMEMBER, json={"content": "x" * 3_000_000}).status_code == 413
    assert small.post(REMEMBER, content=(b" " * 100 for _ in range(9))).status_code == 413
    assert small.post("/v1/memories", json={"messages": [user("a")] * 3}).status_code == 413
    assert small.get("/v1/stats").json()["messages"] == 0

    slow = server.http(server.key(rate=2))
    replies = [slow.get("/v1/key") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 0 < int(replies[-1].headers["Retry-After"]) <= 30
    assert small.get("/v1/key").status_code == 200


def test_a_quota_stops_its_tenant_but_never_forgetting(any_server):
    api, other = any_server.http(any_server.key()), any_server.http(any_server.key("globex"))
    made = api.post(REMEMBER, json={"content": "I keep bees."})
    keys.set_quota(any_server.database, "acme", Quota(bytes=len(made.request.content) + 5))
    assert api.post(REMEMBER, json={"content": "I keep goats."}).status_code == 429
    keys.set_quota(any_server.database, "acme", Quota(requests=2))
    assert [api.get("/v1/stats").status_code for _ in range(2)] == [200, 429]
    assert other.get("/v1/stats").status_code == 200
    assert api.delete(f"/v1/memories/{made.json()['id']}").status_code == 200
    usage = api.get("/v1/usage").json()
    assert (usage["requests"], usage["bytes"]) == (3, len(made.request.content))


def test_the_audit_trail_logs_and_metrics_hold_no_text(server, store, api, caplog):
    caplog.set_level(logging.INFO, "winnowed")
    once = {"Idempotency-Key": "Zanzibar"}
    made = api.post(REMEMBER, json={"content": "I live in Zanzibar."}, headers=once).json()
    api.delete("/v1/memories/Zanzibar")
    server.http(server.key(read_only=True)).post(REMEMBER, json={"content": "Zanzibar"})
    api.get("/Zanzibar?q=Zanzibar")
    api.delete(f"/v1/memories/{made['id']}")

    trail = [
        (e["operation"], e["record_id"], e["outcome"]) for e in api.get("/v1/audit").json()["items"]
    ]
    assert trail == [
        ("forget", made["id"], "ok"),
        ("remember", None, "AccessError"),
        ("create_key", trail[2][1], "ok"),
        ("forget", None, "NotFoundError"),
        ("remember", made["id"], "ok"),
        ("create_key", trail[5][1], "ok"),
    ]
    metrics = api.get("/metrics").text
    assert 'winnowed_requests_total{route="/v1/memories/{id}",status="404"} 1.0' in metrics
    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert json.loads(lines[0]).items() >= {"route": REMEMBER, "tenant": "acme"}.items()
    assert "Zanzibar" not in metrics + "".join(lines)
    assert files_holding(store, "Zanzibar") == []


def test_a_crash_is_logged_without_its_message(api, monkeypatch, caplog):
    def crash(workspace):
        raise KeyError("Zanzibar")

    monkeypatch.setattr(OPERATIONS["stats"], "function", crash)
    reply = api.get("/v1/stats")
    logged = "".join(map(JsonFormatter().format, caplog.records))
    assert reply.status_code == 500
    assert "KeyError" in logged
    assert reply.headers["X-Request-Id"] in logged
    assert "Zanzibar" not in logged + reply.text


def test_a_store_failure_does_not_reveal_the_store(server, store, api):
    with server.database.connect(write=True) as connection:
        connection.exec_driver_sql("DROP TABLE sessions")
        connection.exec_driver_sql("DROP TABLE store_info")
    for reply in (api.get("/v1/stats"), api.get("/ready")):
        assert (reply.status_code, reply.json()["error"]) == (503, "StoreError")
        assert store.name not in reply.text


def test_another_authenticator_yields_the_same_rights_as_a_key(brain):
    from starlette.testclient import TestClient

    from winnowed.server.app import create_app

    app = create_app(brain.backend)
    session = Principal("session", Grant(tenant="default", user_id="ana", read_only=True), "token")
    app.state.service.authenticators.append(lambda r: session if r.cookies.get("s") else None)
    with TestClient(app, "http://localhost") as client:
        assert client.get("/v1/stats").status_code == 401
        client.cookies.set("s", "token")
        assert client.get("/v1/stats").json()["user_id"] == "ana"
        assert client.post(REMEMBER, json={"content": "I keep bees."}).status_code == 403


def test_mcp_is_behind_the_same_keys(server):
    def call(key, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        accept = {"Accept": "application/json, text/event-stream"}
        return server.http(key).post("/mcp", json=message, headers=accept).json()["result"]

    remember = {"name": "memory_remember", "arguments": {"content": "I live in Zanzibar."}}
    search = {"name": "memory_search", "arguments": {"query": "Where do I live?"}}
    ana, reader = server.key(user_id="ana"), server.key(user_id="ana", read_only=True)
    assert not call(ana, "tools/call", **remember).get("isError")
    assert call(reader, "tools/call", **remember)["isError"]
    assert "Zanzibar" in str(call(reader, "tools/call", **search))
    assert "Zanzibar" not in str(call(server.key(user_id="bob"), "tools/call", **search))
    own_file = {"name": "memory_ingest_file", "arguments": {"path": __file__}}
    assert "reads no files" in str(call(ana, "tools/call", **own_file))
    assert server.http(ana).post("/mcp?user_id=bob", json={}).status_code == 403
