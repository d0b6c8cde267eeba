"""The index on disk: it is used, it changes no result, and it keeps nothing that was erased."""

import json
import os
import shutil
import subprocess
import sys
import threading
from datetime import UTC, datetime

import pytest

from tests.helpers import assistant, texts, user
from winnowed import Brain
from winnowed.store.index import ScopeIndex, snapshot_file
from winnowed.store.index.layout import term_key
from winnowed.store.schema.entries import entries
from winnowed.text.terms import terms

NOW = datetime(2026, 6, 1, tzinfo=UTC)
CHAT = [
    user("I live in Lisbon."),
    assistant("A fine city."),
    user("I keep bees on the roof."),
    user("My sister Odile plays the oboe."),
    user("I'm allergic to peanuts."),
    user("We decided to use Postgres for billing."),
]
SECRET = [user("My friend Zanzibar collects xylophones.")]
QUESTIONS = ("Where do I live?", "Where did I live before?", "bees", "What does Odile play?")


def opened(store, least=4):
    return Brain(store, user_id="ana", snapshot_entries=least)


def files(store):
    return sorted(store.glob("index/*.snapshot"))


def answers(brain, **options):
    found = (brain.recall(asked, now=NOW, abstain=False, **options) for asked in QUESTIONS)
    return [[(hit.id, hit.standing, hit.message_ids) for hit in hits] for hits in found]


def answers_from_the_database(store, **options):
    copy = shutil.copytree(store, store.with_name("bare"), ignore=shutil.ignore_patterns("index"))
    with opened(copy, 0) as brain:
        found = answers(brain, **options)
    shutil.rmtree(copy)
    return found


def traces_of_the_secret(brain):
    workspace = brain.backend.workspace(brain.scope)
    with workspace.read() as tx:
        rows = tx.rows(tx.select(entries).where(entries.c.text.contains("xylophones")))
    keys = [term_key(term).to_bytes(4, "little") for term in terms("Zanzibar xylophones")]
    return keys + [row.vector for row in rows] + [row.words for row in rows if row.words]


def held(store, traces):
    saved = [path.read_bytes() for path in store.glob("index/*")]
    return [trace for trace in traces if any(trace in each for each in saved)]


@pytest.fixture
def saved(store):
    with opened(store) as brain:
        brain.extract(CHAT, session_id="chat", at="2026-01-05T10:00:00Z", metadata={"app": "web"})
        brain.extract([user("I moved to Oslo.")], session_id="later", at="2026-03-05T10:00:00Z")
    return store


@pytest.fixture
def rows_read(monkeypatch):
    """The ids of the entries that any index has taken from the database."""
    read, apply = [], ScopeIndex.apply

    def counting(index, changed):
        read.extend(row[0] for row in changed)
        apply(index, changed)

    monkeypatch.setattr(ScopeIndex, "apply", counting)
    return read


def save_all(store):
    for path in files(store):
        path.unlink()
    with opened(store) as brain:
        brain.recall("bees")


def test_a_small_scope_has_no_snapshot(brain, store):
    brain.extract(CHAT)
    brain.recall("bees")
    brain.close()
    assert not (store / "index").exists()


def test_postgres_keeps_nothing_on_this_machine(postgres_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with opened(postgres_url) as brain:
        brain.extract(CHAT)
        brain.forget(brain.recall("bees")[0].id)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("maps", [True, False])
def test_the_writer_leaves_a_snapshot_from_which_the_next_process_starts(
    saved, rows_read, monkeypatch, maps
):
    monkeypatch.setattr(snapshot_file, "MAPS", maps and snapshot_file.MAPS)
    [path] = files(saved)
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600
    with opened(saved) as brain:
        found, filtered = answers(brain), answers(brain, where={"app": "web"})
    assert len(rows_read) < 4
    assert found == answers_from_the_database(saved)
    assert filtered == answers_from_the_database(saved, where={"app": "web"})


def test_a_snapshot_is_caught_up_however_many_writes_later(saved, rows_read):
    with opened(saved, 0) as brain:
        brain.extract([user("I moved to Rome.")], session_id="later", at="2026-04-05T10:00:00Z")
        brain.withdraw(brain.memories(contains="bees")[0].id)
        brain.undo(brain.changes(kind="withdraw")[0].id)
        for _ in range(300):
            with brain.backend.workspace(brain.scope).write():
                pass
        peanuts = brain.memories(contains="peanuts")[0].id
    rows_read.clear()
    with opened(saved, 0) as brain:
        found = answers(brain)
    assert peanuts not in rows_read
    assert found == answers_from_the_database(saved)


def erase_memory(brain, _):
    brain.forget(brain.memories(contains="xylophones")[0].id)


def let_a_withdrawal_fall_due(brain, wait_days):
    brain.withdraw(brain.memories(contains="xylophones")[0].id)
    wait_days(8)
    brain.consolidate()


ERASURES = {
    "memory": erase_memory,
    "session": lambda brain, _: brain.forget(session_id="hush-hush"),
    "entity": lambda brain, _: brain.forget(entity="Zanzibar"),
    "user": lambda brain, _: brain.forget(everything=True),
    "withdrawal": let_a_withdrawal_fall_due,
}


@pytest.mark.parametrize("erasure", ERASURES)
def test_erasure_leaves_no_trace_in_a_snapshot(saved, wait_days, erasure):
    with opened(saved) as brain:
        brain.extract(SECRET, session_id="hush-hush", metadata={"topic": "unmentionable"})
        traces = traces_of_the_secret(brain)
    traces += [b"hush-hush", b"unmentionable"] if erasure in ("session", "user") else []
    save_all(saved)
    assert held(saved, traces) == traces

    with opened(saved) as bystander, opened(saved) as brain:
        assert bystander.recall("xylophones")
        ERASURES[erasure](brain, wait_days)
        assert held(saved, traces) == []
    assert held(saved, traces) == []
    assert len(files(saved)) == (erasure != "user")
    with opened(saved) as brain:
        assert brain.recall("xylophones") == []
        assert answers(brain) == answers_from_the_database(saved)


def test_an_import_that_another_process_undoes_leaves_no_trace(saved, tmp_path):
    chat = tmp_path / "chat.jsonl"
    said = [SECRET[0] | {"name": "Ana"}, user("Lovely.", name="Quillfeather")]
    chat.write_text("\n".join(map(json.dumps, said)))
    with opened(saved) as brain:
        report = brain.import_file(chat, me="Ana")
        traces = [*traces_of_the_secret(brain), b"Quillfeather"]
    save_all(saved)
    assert held(saved, traces) == traces
    with opened(saved) as brain:
        assert brain.recall("xylophones")
        undo = "import sys, winnowed; winnowed.Brain(sys.argv[1], user_id='ana').undo_import(sys.argv[2])"  # noqa: E501
        subprocess.run([sys.executable, "-c", undo, saved, report.id], check=True, timeout=300)
        assert held(saved, traces) == []
        assert brain.recall("xylophones") == []
    assert files(saved)
    assert held(saved, traces) == []


@pytest.mark.skipif(os.name == "nt", reason="there the erasure waits for the writer")
def test_a_snapshot_that_was_begun_before_an_erasure_is_not_kept(saved, monkeypatch):
    with opened(saved, 0) as brain:
        brain.extract(SECRET)
        traces = traces_of_the_secret(brain)
    files(saved)[0].unlink()
    begun, erased, write = threading.Event(), threading.Event(), snapshot_file.write

    def write_late(*arguments):
        begun.set()
        erased.wait()
        write(*arguments)

    monkeypatch.setattr(snapshot_file, "write", write_late)
    with opened(saved) as slow, opened(saved, 0) as brain:
        try:
            assert slow.recall("xylophones")
            assert begun.wait(120)
            assert slow.recall("bees")
            erase_memory(brain, None)
            assert files(saved) == []
        finally:
            erased.set()
    assert files(saved)
    assert held(saved, traces) == []


def test_doctor_finishes_an_erasure_that_was_killed(saved, monkeypatch):
    with opened(saved) as brain:
        brain.extract(SECRET)
        traces = traces_of_the_secret(brain)
    save_all(saved)
    with opened(saved, 0) as brain:
        with monkeypatch.context() as patch:
            patch.setattr("winnowed.forget.finish", lambda *_: None)
            erase_memory(brain, None)
        assert held(saved, traces)
        assert not brain.doctor(repair=False).ok
        assert brain.doctor().ok
        assert held(saved, traces) == []


def scribble(path):
    with path.open("r+b") as file:
        file.write(b"\xff" * (path.stat().st_size // 2))


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: os.truncate(path, 0),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "scribbled on": scribble,
}


@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_snapshot_changes_no_result_and_is_replaced(saved, damage, is_open):
    expected, [path] = answers_from_the_database(saved), files(saved)
    with opened(saved) as brain:
        if is_open:
            brain.recall("bees")
        DAMAGE[damage](path)
        assert answers(brain) == expected
    with opened(saved) as brain:
        assert answers(brain) == expected
    assert len(files(saved)) == 1
    assert files(saved) != [path]


def test_doctor_finds_damage_that_left_no_other_sign(saved):
    [path] = files(saved)
    before = path.stat()
    scribble(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with opened(saved) as brain:
        assert [fault.repaired for fault in brain.doctor().faults] == [True]
        assert answers(brain) == answers_from_the_database(saved)


def test_another_releases_snapshot_is_replaced(saved, monkeypatch, rows_read):
    before = files(saved)
    monkeypatch.setattr(snapshot_file, "LAYOUT", "another")
    with opened(saved) as brain:
        assert brain.recall("bees")
    assert len(rows_read) >= len(CHAT)
    assert len(files(saved)) == 1
    assert files(saved) != before


def test_a_restored_database_ignores_a_later_snapshot(saved, tmp_path):
    with opened(saved) as brain:
        brain.backup(str(tmp_path / "backup"))
        brain.extract(SECRET)
    assert files(tmp_path / "backup") == []
    save_all(saved)
    later = files(saved)
    shutil.copy(tmp_path / "backup" / "winnowed.db", saved / "winnowed.db")
    with opened(saved) as brain:
        brain.extract([user("I own a kayak.")])
        assert brain.recall("xylophones") == []
        assert texts(brain.recall("kayak")) == ["I own a kayak."]
    assert not later[0].exists()


def test_a_full_disk_costs_only_the_snapshot(store, monkeypatch, caplog):
    monkeypatch.setattr(snapshot_file, "FREE_BYTES", 1 << 62)
    with opened(store) as brain:
        brain.extract(CHAT)
        assert brain.recall("bees")
    assert files(store) == []
    assert "No space left" in caplog.text


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
def test_a_forked_child_erases_from_the_snapshot_that_it_shares(saved):
    script = """if True:
        import os, sys, winnowed
        brain = winnowed.Brain(sys.argv[1], user_id="ana", snapshot_entries=4)
        bees = brain.recall("bees")[0].id
        if not (child := os.fork()):
            brain.forget(bees)
            brain.close()
            os._exit(0)
        assert os.waitpid(child, 0)[1] == 0
        assert not brain.recall("bees") and brain.recall("peanuts") and brain.doctor().ok
    """
    subprocess.run([sys.executable, "-c", script, saved], check=True, timeout=300)
