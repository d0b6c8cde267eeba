"""What stays on the machine, and what leaves it."""

import os
import socket
import subprocess
import sys
import time

import pytest

from tests.helpers import files_holding, user
from tests.llm.provider import fake_provider, proposing
from winnowed import Brain

STALLED_EXPORT = """
import os, sys, time
from winnowed import Brain
brain = Brain(sys.argv[1], user_id="ana")
os.fsync = lambda _: (print(flush=True), time.sleep(100))
brain.export_file(sys.argv[2])
"""


def test_a_killed_export_leaves_nothing_after_the_next_start(brain, store, tmp_path):
    brain.remember("I keep bees in Zorvath.")
    (out := tmp_path / "out").mkdir()
    command = [sys.executable, "-c", STALLED_EXPORT, store, out / "ana.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        export.stdout.readline()
        Brain(store).close()
        spared = files_holding(out, "Zorvath")
        export.kill()
    assert spared
    Brain(store).close()
    assert list(out.iterdir()) == []


def test_a_killed_upload_leaves_nothing_after_the_next_start(cli, store, tmp_path):
    key = cli("keys", "create", "default").out.split()[-1]
    (temporary := tmp_path / "tmp").mkdir()
    command = [sys.executable, "-m", "winnowed", "--store", store, "serve", "--port", "0"]
    env = os.environ | {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            port = int(server.stdout.readline().rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port)) as client:
                head = (
                    "POST /console/import HTTP/1.1\r\nHost: localhost\r\n"
                    f"Authorization: Bearer {key}\r\nContent-Length: 1000000\r\n\r\n"
                )
                client.sendall(head.encode() + b"User: Zorvath\n" * 10_000)
                deadline = time.monotonic() + 60
                while not files_holding(temporary, "Zorvath"):
                    assert time.monotonic() < deadline
                    time.sleep(0.05)
                server.kill()
        finally:
            server.kill()
    Brain(store).close()
    assert list(temporary.iterdir()) == []


def test_loading_a_model_leaves_no_device_id(brain, store, tmp_path):
    (home := tmp_path / "home").mkdir()
    env = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    env |= {"HOME": str(home), "WINNOWED_MODEL_CACHE": str(brain.settings.model_cache)}
    brain.remember("I keep bees.")
    command = [sys.executable, "-m", "winnowed", "--store", store, "remember", "I play chess."]
    subprocess.run(command, env=env, check=True, capture_output=True)
    assert [path for path in home.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("llm", ["openai:fake", "anthropic:fake"])
def test_only_the_configured_key_goes_to_an_llm_url(store, monkeypatch, llm):
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, "X-Gate: leak\nAuthorization: leak\nX-Api-Key: leak\nHost: leak")
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "leak")
    with fake_provider() as provider:
        provider.replies.append(proposing("I play the oboe."))
        with Brain(store, llm=llm, llm_url=provider.url, llm_api_key="own-key") as brain:
            brain.extract([user("I play the oboe in an orchestra.")])
    [headers] = provider.headers
    assert "own-key" in headers
    assert "leak" not in headers
    assert "stainless" not in headers.lower()
