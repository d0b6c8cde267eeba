"""The embedded store on whichever SQLite a platform has."""

import subprocess
import sys

import pytest
from filelock import FileLock

from winnowed import Brain, StoreError
from winnowed.store.sqlite_driver import sqlite3

ON_PYTHONS_OWN = """
import sys
sys.modules["pysqlite3"] = None
from winnowed import Brain

with Brain(sys.argv[1], user_id="ana") as brain:
    for number in range(5):
        brain.extract(f"Where did you put zither{number}?", session_id=f"theirs{number}")
    assert "theirs3" in {hit.session_id for hit in brain.recall("zither3")}
    kept = brain.remember("My sister Zoë keeps bees.")
    assert brain.memories(contains="zoë") == [kept]
    brain.forget(kept.id)
    brain.forget(session_id="theirs3")
    assert brain.doctor(repair=False).ok
"""


def test_a_process_with_pythons_own_sqlite_shares_a_store(brain, store):
    with subprocess.Popen([sys.executable, "-c", ON_PYTHONS_OWN, store]) as other:
        for number in range(5):
            brain.extract(f"Where did you put oboe{number}?", session_id=f"ours{number}")
    assert (other.returncode, len(brain.sessions()), brain.doctor().ok) == (0, 9, True)


def test_no_write_or_checkpoint_runs_in_another_processes_turn(store):
    with Brain(store, timeout=0.1, background=False) as brain:
        kept = brain.remember("I keep bees.")
        database = brain.backend.resources.database
        with FileLock(store / "winnowed.lock"):
            assert brain.memories() == [kept]
            with pytest.raises(StoreError, match="another process"):
                brain.remember("I play the oboe.")
            with pytest.raises(StoreError, match="another process"):
                database.purge(wait=True)
        assert brain.memories() == [kept]


def test_a_version_that_is_too_old_is_refused_with_the_remedy(store, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StoreError, match=r"3\.35 or later"):
        Brain(store)
