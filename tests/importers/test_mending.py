"""Listing, undoing and redoing imports."""

import json

import pytest

from tests.helpers import files_holding, texts, user
from tests.importers.samples import MEM0, chatgpt_conversation
from winnowed import Brain, ConflictError, InputError, NotFoundError
from winnowed.api.internal import internal

CHAT = """03/04/2025, 09:30 - Ana Silva: I am allergic to peanuts.
03/04/2025, 09:31 - Ben Okafor: I work as a carpenter in Tromsø.
05/04/2025, 10:00 - Ana Silva: See you soon
"""
WRONG = {"me": "Ben Okafor", "date_order": "month-first", "timezone": "Asia/Tokyo"}
RIGHT = {"me": "Ana Silva", "date_order": "day-first", "timezone": "Europe/Lisbon"}
AS_SAID = [
    (True, "2025-04-03T09:30:00+01:00"),
    (False, "2025-04-03T09:31:00+01:00"),
    (True, "2025-04-05T10:00:00+01:00"),
]


@pytest.fixture
def chat(tmp_path):
    (path := tmp_path / "WhatsApp Chat with Ben Okafor.txt").write_text(CHAT, encoding="utf-8")
    return path


def stored(brain):
    said = (message for session in brain.sessions() for message in brain.transcript(session.id))
    return sorted(said, key=lambda message: message.at)


def standing(brain):
    return [(message.owner, message.at.isoformat()) for message in stored(brain)]


def test_an_import_is_listed_undone_and_imported_again(any_brain, chat):
    brain = any_brain
    report = brain.import_file(chat, **RIGHT)
    [listed] = brain.imports()
    assert (listed.id, listed.name, listed.status) == (report.id, chat.name, "done")
    assert (listed.conversations, listed.messages, listed.me) == (2, 3, ("Ana Silva",))
    assert (listed.timezone, listed.date_order) == ("Europe/Lisbon", "day-first")
    assert listed.memories == len(brain.memories()) > 0
    assert [session.title for session in brain.sessions()] == ["Ben Okafor"] * 2

    plan = brain.undo_import(listed.id, dry_run=True)
    assert (plan.messages, len(stored(brain))) == (3, 3)
    with pytest.raises(ConflictError):
        brain.undo_import(listed.id, confirm="another plan")
    brain.undo_import(listed.id, confirm=plan.digest)
    assert brain.imports() == brain.sessions() == brain.memories(status=None) == brain.jobs() == []
    with pytest.raises(NotFoundError):
        brain.undo_import(listed.id)

    assert brain.import_file(chat, **RIGHT).stored == 3
    assert (standing(brain), len(brain.memories())) == (AS_SAID, listed.memories)


@pytest.mark.parametrize("how", ["import", "redo"])
def test_another_speaker_zone_and_date_order_mend_it(any_brain, chat, how):
    brain = any_brain
    first = brain.import_file(chat, **WRONG)
    if how == "redo":
        brain.redo_import(first.id, **RIGHT)
    again = brain.import_file(chat, **RIGHT)
    assert (again.id, again.stored, again.mended) == (first.id, 0, 3 * (how == "import"))
    assert standing(brain) == AS_SAID
    [allergy] = brain.memories(status=None, contains="peanuts")
    assert (allergy.speaker, allergy.said_at.isoformat()) == (None, AS_SAID[0][1])
    assert all(memory.speaker for memory in brain.memories(contains="carpenter"))

    chat.write_text(CHAT + "25/04/2025, 10:00 - Ben Okafor: Hello again\n", encoding="utf-8")
    grown = brain.import_file(chat)
    assert (grown.stored, grown.mended, standing(brain)[:3]) == (1, 0, AS_SAID)


def test_a_transcript_with_no_ids_is_mended_too(brain, tmp_path):
    (path := tmp_path / "chat.csv").write_text("role,content,at\nuser,Hello,03/04/2025 09:30\n")
    brain.import_file(path, date_order="month-first")
    assert brain.import_file(path, date_order="day-first", timezone="+01:00").stored == 0
    assert standing(brain) == AS_SAID[:1]
    assert brain.doctor(repair=False).ok


def test_what_was_forgotten_stays_out_through_mending_and_undoing(brain, store, chat):
    id = brain.import_file(chat, **WRONG).id
    brain.forget(stored(brain)[1].key)
    brain.import_file(chat, **RIGHT)
    brain.undo_import(id)
    assert files_holding(store, "peanuts") == []
    brain.import_file(chat, **WRONG)
    assert len(stored(brain)) == 2
    assert files_holding(store, "carpenter") == []
    assert brain.doctor(repair=False).ok


def test_forgetting_a_person_reaches_titles_and_file_names(brain, store, chat):
    brain.import_file(chat, **RIGHT)
    brain.forget(entity="Ben Okafor")
    assert {session.title for session in brain.sessions()} == {None}
    assert (brain.imports()[0].name, files_holding(store, "Okafor")) == ("", [])


def test_undoing_one_import_leaves_the_others_and_what_was_said_elsewhere(brain, chat):
    brain.extract([user("I am allergic to peanuts.")], session_id="live")
    first = brain.import_file(chat, **RIGHT)
    chat.write_text(CHAT + "05/04/2025, 10:05 - Ben Okafor: Bye\n", encoding="utf-8")
    second = brain.import_file(chat, **RIGHT)
    assert [each.id for each in brain.imports()] == [second.id, first.id]
    brain.undo_import(first.id)
    assert texts(stored(brain)) == ["Bye", "I am allergic to peanuts."]
    assert len(brain.memories(contains="peanuts")) == 1
    assert brain.import_file(chat, **RIGHT).stored == 3
    assert len(stored(brain)) == 5
    assert brain.doctor(repair=False).ok


def test_memories_from_mem0_are_undone_too(brain, tmp_path):
    (path := tmp_path / "mem0.json").write_text(json.dumps(MEM0))
    report = brain.import_file(path)
    assert (report.memories, brain.undo_import(report.id).memories) == (1, 1)
    assert brain.memories(status=None) == []
    assert brain.import_file(path).stored == 1


def test_a_redo_that_cannot_be_done_changes_nothing(brain, chat):
    id = brain.import_file(chat, **RIGHT).id
    with pytest.raises(InputError, match=r"'Anna'.*Ana Silva"):
        brain.redo_import(id, me="Anna")
    with pytest.raises(InputError, match="cannot be year-first"):
        brain.redo_import(id, date_order="year-first")
    assert standing(brain) == AS_SAID


def test_two_chats_that_open_alike_stay_apart(brain, tmp_path):
    (folder := tmp_path / "chats").mkdir()
    for name in ("Carl", "Dora"):
        chat = f"25/12/2024, 09:00 - Ana: Merry Christmas!\n25/12/2024, 09:05 - {name}: You too\n"
        (folder / f"{name}.txt").write_text(chat)
    assert brain.import_file(folder).stored == 4
    assert brain.import_file(folder / "Dora.txt").stored == 0
    assert {s.title: s.message_count for s in brain.sessions()} == {"Carl": 2, "Dora": 2}


def test_every_speaker_is_offered(brain, tmp_path):
    chat = "".join(f"20/01/2025, 10:{n:02} - Person {n}: hello\n" for n in range(16))
    (path := tmp_path / "group.txt").write_text(chat)
    report = brain.import_file(path, dry_run=True, ask=lambda _, choices: choices[15])
    assert report.me == ["Person 15"]


def test_a_history_is_found_by_keyword_newest_first_before_any_model_reads_it(store, tmp_path):
    def conversation(number):
        chat = chatgpt_conversation(f"c{number}", f"The shelf holds a zither{number}.")
        for node in filter(None, (node["message"] for node in chat["mapping"].values())):
            node["create_time"] += number * 86_400
        return chat

    (path := tmp_path / "conversations.json").write_text(
        json.dumps([*map(conversation, range(52))])
    )
    with Brain(store, background=False) as brain:
        seen = []

        def look(stage, done, total):
            if stage == "importing" and done:
                seen.append([bool(brain.sessions(id=f"chatgpt:c{n}")) for n in (0, 51)])

        report = brain.import_file(path, wait=False, progress=look)
        assert seen == [[False, True], [True, True]]
        assert (report.unread, brain.imports()[0].status) == (104, "reading")
        assert brain.recall("zither7")[0].session_id == "chatgpt:c7"

        live = brain.extract([user("Hello")], wait=False)
        internal(brain).finish_import(report.id, wait=1e-3)
        assert brain.backend.worker.work_due() > 0
        assert (brain.job(live.id).status, brain.imports()[0].status) == ("done", "done")


def test_the_commands_list_redo_and_undo(cli, chat):
    id = cli("import", chat, "--date-order", "day-first", "--no-wait", "--json").json["id"]
    assert cli("redo-import", id, "--me", "Ana Silva", "--json").json["me"] == ["Ana Silva"]
    assert "Ana Silva" in cli("imports").out
    assert "3 messages" in cli("undo-import", id).out
