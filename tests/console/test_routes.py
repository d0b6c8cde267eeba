"""Sessions, uploads and files, over HTTP."""

import json
import re
import tempfile
import time

import httpx
import pytest

CHAT = b"User: I'm allergic to kiwis.\nAssistant: Noted!\n"
STATS = "/v1/operations/stats"


@pytest.fixture
def client(site):
    with httpx.Client(base_url=site.url, timeout=60) as opened:
        yield opened


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def sign_in(client, key, **headers):
    response = client.post("/console/session", headers={"X-API-Key": key, **headers})
    client.headers["X-Winnowed-Token"] = response.json()["token"]
    return response


def upload(client, content, **query):
    response = client.post("/console/import", content=content, params={"name": "a.txt", **query})
    return [json.loads(line) for line in response.raise_for_status().iter_lines()]


def test_pages_run_under_a_strict_policy(client):
    page = client.get("/")
    policy = page.headers["content-security-policy"]
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert not re.search(r"unsafe|\*|data:|https?:", policy)
    for path in re.findall(r'(?:src|href)="([^"]+)"', page.text):
        tag = client.get(path).raise_for_status().headers["etag"]
        assert client.get(path, headers={"If-None-Match": tag}).status_code == 304
    assert client.get("/console/static/..%2Fsessions.py").status_code == 404


def test_the_cookie_is_hidden_from_scripts_and_does_not_hold_the_key(client, site):
    key, secure = site.key(), site.url.replace("http", "https")
    cookie = sign_in(client, key).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie and key not in cookie
    assert "Secure" in sign_in(client, key, origin=secure).headers["set-cookie"]


def test_a_session_needs_both_its_cookie_and_its_token(client, site):
    other = sign_in(client, site.key()).json()["token"]
    sign_in(client, site.key())
    assert client.post(STATS).status_code == 200
    for token in ("", "nonsense", other):
        assert client.post(STATS, headers={"X-Winnowed-Token": token}).status_code == 401
    copied = httpx.Cookies(client.cookies)
    client.delete("/console/session")
    assert client.post(STATS).status_code == 401
    client.cookies = copied
    assert client.post(STATS).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "https://partner.example", "Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_no_other_site_can_use_a_session(client, site, headers):
    sign_in(client, site.key())
    for path in (STATS, "/console/import", "/console/session"):
        assert client.post(path, headers=headers).status_code == 403


def test_a_server_takes_no_sign_in_code(client):
    for headers in ({}, {"X-Winnowed-Code": "guess"}):
        assert client.post("/console/session", headers=headers).status_code == 401


def test_a_session_is_held_to_its_key(client, site):
    sign_in(client, site.key(user_id="ana", read_only=True))
    assert client.post(STATS, params={"user_id": "ben"}).status_code == 403
    assert client.post("/v1/operations/remember", json={"content": "I ski."}).status_code == 403
    assert client.post("/console/import", content=CHAT).status_code == 403


def test_an_upload_reports_progress_and_leaves_no_file(client, site, uploads):
    brain = site.new_user()
    sign_in(client, site.key(user_id=brain.scope.user_id))
    *progress, last = upload(client, CHAT)
    assert progress and {each["stage"] for each in progress} <= {"checking", "importing", "reading"}
    assert (last["report"]["stored"], len(brain.memories(contains="kiwis"))) == (2, 1)
    assert upload(client, CHAT)[-1]["report"]["stored"] == 0
    assert list(uploads.iterdir()) == []


@pytest.mark.parametrize("content", [b"", b"\xff\x00\xfe", b"PK\x03\x04broken", b'[{"role":'])
def test_an_unreadable_upload_is_named_and_leaves_no_file(client, site, uploads, content):
    sign_in(client, site.key())
    error = upload(client, content)[-1]["error"]
    assert "a.txt" in error and str(uploads) not in error
    assert list(uploads.iterdir()) == []


def test_an_abandoned_upload_stops_and_leaves_no_file(client, site, uploads):
    brain, turns = site.new_user(), 5_000
    sign_in(client, site.key(user_id=brain.scope.user_id))
    with client.stream("POST", "/console/import", content=CHAT * turns) as response:
        next(response.iter_lines())
    for _ in range(1_200):
        if not any(uploads.iterdir()):
            break
        time.sleep(0.05)
    assert list(uploads.iterdir()) == []
    assert brain.stats().messages < turns


def test_an_upload_is_held_to_the_keys_limits(client, site, uploads):
    sign_in(client, site.key(user_id="ana", max_body=len(CHAT)))
    assert client.post("/console/import", content=CHAT * 2).status_code == 413
    assert client.post("/console/import", content=iter([CHAT, CHAT])).status_code == 413
    assert client.post("/console/import?user_id=ben", content=CHAT).status_code == 403
    assert list(uploads.iterdir()) == []


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (CHAT, ["user", "assistant"]),
        (b'[{"role": "assistant", "content": "Hello"}]', ["assistant"]),
        (b"I keep bees. Do you?", ["user"]),
    ],
)
def test_pasted_text_is_read_as_an_import_would(client, site, text, roles):
    sign_in(client, site.key())
    messages = client.post("/console/messages", content=text).json()
    assert [message["role"] for message in messages] == roles
    assert client.post("/v1/operations/preview", json={"messages": messages}).json()
