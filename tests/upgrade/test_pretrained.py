"""Where pretrained parts come from: the hub's cache at a pinned revision, or a folder."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from winnowed.config import DEFAULT_JUDGE_BASE, load_settings
from winnowed.integrations.opener import Opener
from winnowed.nlp.runtime.hub import REVISIONS, source_folder


class Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_error(404)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    """A hub that has nothing, and the environment that leads to it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.asked = []
        server.env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def find(name, env):
    script = "import sys, winnowed.nlp.runtime.hub as hub; print(hub.source_folder(sys.argv[1]))"
    command = [sys.executable, "-c", script, str(name)]
    return subprocess.run(command, env=os.environ | env, capture_output=True, text=True)


def nowhere(tmp_path):
    return {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_CACHE": str(tmp_path / "hub" / "hub")}


@pytest.mark.parametrize("name", REVISIONS)
def test_the_hubs_cache_serves_the_pinned_revision_with_no_request(name, hub):
    folder = source_folder(name)
    assert folder.name == REVISIONS[name]
    assert find(name, hub.env).stdout.strip() == str(folder)
    assert hub.asked == []


def test_the_hub_is_asked_for_the_pinned_revision(hub, tmp_path):
    failed = find(DEFAULT_JUDGE_BASE, hub.env | nowhere(tmp_path))
    assert f"Cannot download the model {DEFAULT_JUDGE_BASE}" in failed.stderr
    assert any(REVISIONS[DEFAULT_JUDGE_BASE] in path for path in hub.asked)


@pytest.fixture
def cache_without_a_judge(brain, tmp_path):
    brain.remember("I live in Tartu.")
    (models := tmp_path / "cache" / "models").mkdir(parents=True)
    for folder in (load_settings().model_cache / "models").iterdir():
        if folder.is_dir() and "deberta" not in folder.name:
            (models / folder.name).symlink_to(folder)
    return models.parent


def test_doctor_names_a_missing_model_and_takes_it_from_a_folder(
    cli, cache_without_a_judge, tmp_path
):
    env = nowhere(tmp_path) | {"HF_HUB_OFFLINE": "1"}
    env |= {"WINNOWED_MODEL_CACHE": str(cache_without_a_judge)}
    refused = cli("doctor", env=env)
    assert refused.code != 0
    assert DEFAULT_JUDGE_BASE in refused.out

    env |= {"WINNOWED_JUDGE_BASE": str(source_folder(DEFAULT_JUDGE_BASE))}
    before = set(cache_without_a_judge.glob("models/*/"))
    assert cli("doctor", env=env).code == 0
    assert set(cache_without_a_judge.glob("models/*/")) > before
    assert cli("remember", "I live in Porto now.", env=env).code == 0
    assert [memory["text"] for memory in cli("list", "--json").json] == ["I live in Porto now."]


def test_hooks_and_mcp_fetch_the_judge_before_anything_is_written(store, cache_without_a_judge):
    opener = Opener(str(store), model_cache=cache_without_a_judge)
    opener.warm_up()
    opener.close()
    assert list(cache_without_a_judge.glob("models/*deberta*/stage-0.onnx"))
