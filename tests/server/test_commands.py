import json
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest
from sqlalchemy import make_url

from tests.helpers import files_holding, user
from winnowed import Brain, ConflictError, StoreError
from winnowed.domain.access import Grant
from winnowed.store import keys
from winnowed.store.copying import copy_store
from winnowed.store.database import stored_encoder
from winnowed.store.opening import open_database

NOW = "2026-06-01T00:00:00Z"


def test_keys_are_shown_once_and_stored_hashed(cli, store):
    secret = cli("keys", "create", "acme", "--user", "bob", "--read-only").out.splitlines()[-1]
    assert secret.startswith("wnw_")
    assert files_holding(store, secret[4:]) == []
    assert cli("keys", "revoke", secret).code == 0
    [listed] = cli("keys", "list", "--json").json
    assert (listed["grant"]["user_id"], listed["grant"]["read_only"]) == ("bob", True)
    assert listed["revoked_at"]
    assert cli("tenants", "quota", "acme", "--requests", "5", "--json").json["requests"] == 5
    assert "revoke_key" in cli("tenants", "audit", "acme").out


def test_serve_finishes_its_requests_and_saves_usage_when_told_to_stop(cli, store, brain):
    key = keys.create(brain.backend.resources.database, Grant(tenant="default"))[1]
    command = [
        sys.executable,
        "-m",
        "winnowed",
        "--store",
        store,
        "serve",
        "--port",
        "0",
        "--no-worker",
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process, ThreadPoolExecutor() as pool:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            taken = cli("serve", "--port", url.rpartition(":")[2])
            assert (taken.code, "Cannot listen" in taken.err) == (2, True)
            with httpx.Client(base_url=url, headers={"X-API-Key": key}, timeout=60) as api:
                job = api.post("/v1/memories", json={"messages": [user("I keep bees.")]}).json()
                waiting = pool.submit(api.get, f"/v1/jobs/{job['id']}?wait=600")
                while api.get("/v1/usage").json()["requests"] < 2:
                    time.sleep(0.01)
                api.get("/v1/stats")
                process.send_signal(signal.SIGTERM)
                assert waiting.result().json()["status"] == "queued"
            log = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 0
    assert {json.loads(line)["level"] for line in log.splitlines()} == {"info"}
    counted = {row["operation"] for row in cli("tenants", "usage", "default", "--json").json}
    assert counted == {"extract", "job", "stats"}


def test_a_worker_waits_for_postgres_but_not_for_a_wrong_name(cli, postgres_url):
    address = make_url(postgres_url)
    missing = address.set(database="missing").render_as_string(hide_password=False)
    assert "does not exist" in cli("--store", missing, "worker").err

    with Brain(postgres_url, background=False) as brain, socket.socket() as door:
        job = brain.extract([user("I keep bees.")], wait=False)
        door.bind(("127.0.0.1", 0))
        behind = address.set(host="127.0.0.1", port=door.getsockname()[1]).render_as_string(False)
        command = [sys.executable, "-m", "winnowed", "--store", behind, "worker"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stderr.readline().startswith("Waiting for postgresql://")
                door.listen()
                target = (address.host, address.port or 5432)
                threading.Thread(target=forward, args=(door, target), daemon=True).start()
                assert brain.job(job.id, wait=60).status == "done"
            finally:
                process.kill()


def forward(door, target):
    def pump(source, sink):
        with suppress(OSError), source, sink:
            while data := source.recv(65536):
                sink.sendall(data)

    with suppress(OSError):
        while True:
            ends = door.accept()[0], socket.create_connection(target)
            for pair in (ends, ends[::-1]):
                threading.Thread(target=pump, args=pair, daemon=True).start()


def test_migrate_goes_to_postgres_and_back(cli, store, brain, postgres_url, tmp_path):
    brain.extract([user("I moved to Lisbon last week."), user("I keep bees.")], session_id="s")
    brain.reflect("s")
    secret = keys.create(brain.backend.resources.database, Grant(tenant="acme"))[1]
    there = cli("migrate", store, postgres_url, "--json").json
    assert cli("migrate", postgres_url, tmp_path / "back", "--json").json == there
    for target in (postgres_url, tmp_path / "back"):
        with Brain(target, user_id="ana") as copy:
            assert list(copy.memories()) == list(brain.memories())
            assert copy.recall("bees", now=NOW) == brain.recall("bees", now=NOW)
            assert keys.by_secret(copy.backend.resources.database, secret)


def test_migrate_keeps_nothing_unless_the_copy_is_exact(cli, brain, tmp_path):
    brain.extract([user("I keep bees.")])
    source = brain.backend.resources.database
    with pytest.raises(ConflictError, match="already holds data"):
        copy_store(source, source)
    with closing(open_database(str(tmp_path / "target"), 5)) as target:
        with target.connect(write=True) as connection:
            connection.exec_driver_sql(
                "CREATE TRIGGER rot AFTER INSERT ON messages "
                "BEGIN UPDATE messages SET text = ''; END"
            )
        with pytest.raises(StoreError, match="'messages' differs"):
            copy_store(source, target)
        with target.connect() as connection:
            assert stored_encoder(connection) is None
    assert cli("migrate", tmp_path / "typo", tmp_path / "new").code == 2
    assert not (tmp_path / "typo").exists()
