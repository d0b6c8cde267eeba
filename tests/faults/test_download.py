"""A model download that is cut short, against a mock hub on this machine."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.recall.test_models import model, weights  # noqa: F401

COMMIT = "0" * 40
LOAD = """
import pathlib, sys, time
from winnowed import WinnowedError
from winnowed.nlp.runtime.encoder import load_encoder
time.sleep = lambda seconds: None  # The hub's client waits between its retries.
try:
    print(load_encoder("mock/bert", cache=pathlib.Path(sys.argv[1])).dimensions)
except WinnowedError as error:
    print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer()

    def do_GET(self):
        body = self.answer()
        is_cut = self.server.cuts and self.path.endswith(".safetensors")
        self.wfile.write(body[: len(body) // 2] if is_cut else body)

    def answer(self):
        files = {file.name: file.read_bytes() for file in self.server.folder.iterdir()}
        if "/tree/" in self.path:
            listed = [
                {"type": "file", "path": n, "size": len(b), "oid": n} for n, b in files.items()
            ]
            body = json.dumps(listed).encode()
        elif self.path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in files]
            body = json.dumps({"id": "mock/bert", "sha": COMMIT, "siblings": siblings}).encode()
        else:
            body = files[self.path.rsplit("/", 1)[1]]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(model):  # noqa: F811
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.cuts = model, True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_cut_short_says_so_and_the_next_one_works(hub, tmp_path):
    address = f"http://127.0.0.1:{hub.server_port}"
    env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    env |= {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub"), "no_proxy": "127.0.0.1"}

    def load():
        command = [sys.executable, "-c", LOAD, tmp_path / "cache"]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=100)
        assert done.returncode == 0, done.stderr
        return done.stdout

    message = load()
    assert "mock/bert" in message
    assert "try again" in message
    hub.cuts = False
    assert load() == "48\n"
