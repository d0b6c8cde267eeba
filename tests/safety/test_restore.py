import json
import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.helpers import assistant, texts, user
from winnowed import Brain, InputError
from winnowed.api.internal import internal
from winnowed.domain.payloads import PayloadWrite
from winnowed.store.copying import copy_store
from winnowed.store.opening import open_database
from winnowed.store.schema import whole_schema

NOW = datetime(2026, 6, 1, tzinfo=UTC)
CODE = "```python\ndef parse_invoice(path):\n    rows = open(path).readlines()\n    return [row.split(',') for row in rows]\n```"  # noqa: E501
QUESTIONS = (
    "Where do I live?",
    "What am I allergic to?",
    "function that parses an invoice",
    "What did we decide about the billing database?",
    "Are taxis refunded?",
    "What is the dog called?",
)


def fill(brain):
    chat = [
        user("Morning! I moved to Lisbon last week, and I'm allergic to peanuts."),
        user("We decided to use Postgres for billing. Write a function to parse an invoice."),
        assistant(f"Here it is:\n{CODE}"),
    ]
    brain.extract(chat, session_id="s1", at="2026-05-20T21:30:00-07:00")
    brain.reflect("s1")
    brain.ingest("# Handbook\n\nTaxis are refunded after midnight.", name="handbook.md")
    pet = "The dog is called Rex."
    internal(brain).put_payloads(
        "files", [PayloadWrite(namespace="", value=json.dumps(pet), index=(pet,))]
    )


def answers(brain):
    hits = (brain.recall(asked, now=NOW, abstain=False, limit=20) for asked in QUESTIONS)
    return [
        (hit.id, hit.kind, hit.text, hit.at, round(hit.score, 4)) for each in hits for hit in each
    ]


def test_recall_is_the_same_after_export_and_import(any_brain, tmp_path):
    fill(any_brain)
    before = answers(any_brain)
    assert {hit[1] for hit in before} == {"memory", "message", "episode", "artifact", "document"}
    any_brain.export_file(tmp_path / "ana.jsonl")

    copy = any_brain.scoped(user_id="copy")
    copy.import_file(tmp_path / "ana.jsonl")
    assert answers(copy) == before
    assert copy.episodes() == any_brain.episodes()


def test_a_damaged_vector_in_an_export_is_refused(brain):
    brain.remember("I keep bees.")
    page = internal(brain).export_page()
    while page.records[0]["table"] != "memories":
        page = internal(brain).export_page(page.records[-1])
    page.records[0]["meaning"]["vector"] = "AAAA"
    with pytest.raises(InputError, match="damaged"):
        internal(brain.scoped(user_id="copy")).restore_records(page.records)


@pytest.mark.parametrize("later_writes", [0, 1, 3])
def test_an_open_brain_notices_a_restored_database(any_store, tmp_path, later_writes):
    with Brain(any_store) as brain, Brain(any_store) as other:
        brain.remember("I keep bees.")
        brain.backup(str(tmp_path / "backup"))
        brain.remember("I play the oboe.")
        brain.forget(brain.recall("bees")[0].id)
        assert texts(brain.recall("bees oboe")) == ["I play the oboe."]

        database = other.backend.resources.database
        with database.connect(write=True) as connection:
            for table in whole_schema().sorted_tables:
                connection.execute(table.delete())
        with closing(open_database(str(tmp_path / "backup"), 5)) as backup:
            copy_store(backup, database)
        for _ in range(later_writes * 2):
            other.pin(other.memories()[0].id)
        other_memory = other.remember("I own a kayak.") if later_writes else None

        assert texts(brain.recall("bees")) == ["I keep bees."]
        assert brain.recall("oboe") == []
        assert texts(brain.recall("kayak")) == ([other_memory.text] if later_writes else [])


def test_an_open_brain_follows_a_backup_that_takes_its_folders_place(brain, store, tmp_path):
    brain.remember("I keep bees.")
    backup = Path(brain.backup(str(tmp_path / "backup")).folder)
    brain.remember("I play the oboe.")
    assert brain.recall("oboe")
    shutil.rmtree(store)
    backup.rename(store)

    assert brain.recall("oboe") == []
    brain.remember("I own a kayak.")
    with Brain(store, user_id="ana") as other:
        assert texts(other.memories()) == ["I keep bees.", "I own a kayak."]
