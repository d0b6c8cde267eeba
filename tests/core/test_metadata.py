import json

import pytest

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain

ONE_LARGE_FIELD = {"channel": "web", "page": "Quillfeather " * 4_500}
MANY_SMALL_FIELDS = {"channel": "web"} | {f"field{n}": f"Quillfeather {n}" for n in range(1_500)}


@pytest.mark.parametrize("bulky", [ONE_LARGE_FIELD, MANY_SMALL_FIELDS], ids=["large", "many"])
def test_a_calls_metadata_is_stored_once_and_goes_with_its_session(store, bulky):
    replies = [assistant(f"Reply {n}. " * 50, metadata={"n": n}) for n in range(100)]
    with Brain(store) as brain:
        brain.extract([user("I play the oboe."), *replies], session_id="s", metadata=bulky)
    assert sum(file.stat().st_size for file in store.rglob("*")) < 40 * len(json.dumps(bulky))
    with Brain(store) as brain:
        assert brain.transcript("s")[8].metadata == bulky | {"n": 7}
        brain.forget(session_id="s")
        assert not files_holding(store, "Quillfeather")


def test_bulky_metadata_is_filtered_shown_and_restored(any_brain, tmp_path):
    any_brain.extract([user("I play the oboe.")], metadata=ONE_LARGE_FIELD)
    any_brain.export_file(tmp_path / "all.jsonl")
    with Brain(tmp_path / "restored", user_id="ana") as restored:
        restored.import_file(tmp_path / "all.jsonl")
        for brain in (any_brain, restored):
            (hit,) = brain.recall("oboe", where={"page": {"contains": "Quillfeather"}})
            assert hit.metadata == brain.get(hit.id).metadata == ONE_LARGE_FIELD
            assert not brain.recall("oboe", where={"channel": "phone"})


def test_a_forgotten_name_leaves_bulky_metadata(brain, store):
    bulky = {"notes": "About Zorvath Quill. " * 100, "channel": "web"}
    brain.extract([user("I play the oboe.")], session_id="s", metadata=bulky)
    brain.remember("My brother Zorvath Quill lives in Ghent.")
    brain.forget(entity="Zorvath Quill")
    assert not files_holding(store, "Zorvath")
    assert texts(brain.recall("oboe", where={"channel": "web"})) == ["I play the oboe."]


def test_a_fact_said_again_under_other_metadata_is_found_under_each(any_brain):
    fact = "I am allergic to penicillin."

    def found(channel):
        hits = any_brain.recall("allergic", kinds=["memory"], where={"channel": channel})
        return [(hit.text, hit.metadata["channel"]) for hit in hits]

    for channel in ("web", "phone"):
        any_brain.extract([user(fact)], session_id=channel, metadata={"channel": channel})
    assert texts(any_brain.memories()) == [fact]
    any_brain.remember(fact, metadata={"channel": "desk"})
    for channel in ("web", "phone", "desk"):
        assert found(channel) == [(fact, channel)]
    assert found("mail") == []
    any_brain.forget(session_id="phone")
    assert found("phone") == []
