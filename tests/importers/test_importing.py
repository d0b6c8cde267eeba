import json
import zipfile

import pytest

from tests.importers.samples import FILES, MESSAGES, chatgpt_conversation, lines
from winnowed import WinnowedError

MANY = [{"role": "user", "content": f"Message number {n}"} for n in range(600)]
AMBIGUOUS = "03/04/2025, 09:30 - Ana Silva: I adopted a greyhound.\n"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.json", json.dumps([chatgpt_conversation()] * 2)[:-40], "cut off"),
        ("cut.json", json.dumps(MANY)[:-9], "cut off"),
        ("cut.json", '[{"ro', "cut off"),
        ("cut.jsonl", lines(*MANY)[:-9], "line 600 is cut off"),
        ("role.json", json.dumps([*MANY, {"role": "wizard", "content": "x"}]), "601: unknown role"),
        ("date.jsonl", lines(*MANY, {**MANY[0], "at": "2025-02-30"}), "line 601: bad date"),
        ("date.json", json.dumps([{**MANY[0], "at": "Tuesday"}]), "bad date 'Tuesday'"),
        ("deep.json", '[{"role": "user", "content": ' + "[" * 100_000, "nested"),
        ("prose.txt", "It was a dark night.\nNobody spoke.", "known formats"),
        ("empty.json", "", "empty"),
        ("order.txt", AMBIGUOUS, "--date-order"),
        ("wide.json", json.dumps(MESSAGES).encode("utf-16-le"), "UTF-8"),
        ("cut.zip", b"PK\x03\x04 and no more", "cut off"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_named_and_leaves_the_store_as_it_was(brain, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(WinnowedError, match=f"{name}.*{cause}"):
        brain.import_file(tmp_path / name)
    assert brain.sessions() == []


def test_an_archive_that_unpacks_too_far_is_refused(brain, tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("chat.json", " " * 30_000_000)
    with pytest.raises(WinnowedError, match="200 times its size"):
        brain.import_file(tmp_path / "big.zip")


def test_what_is_ambiguous_is_asked(brain, tmp_path):
    (tmp_path / "chat.txt").write_text(AMBIGUOUS)
    brain.import_file(
        tmp_path / "chat.txt", timezone="Europe/Lisbon", ask=lambda _, choices: choices[0]
    )
    [message] = brain.transcript(brain.sessions()[0].id)
    assert (message.at.isoformat(), message.owner) == ("2025-04-03T09:30:00+01:00", True)


def test_one_clear_date_settles_the_order_for_the_file(brain, tmp_path):
    (tmp_path / "chat.txt").write_text(AMBIGUOUS + "25/04/2025, 09:30 - Ben: Lovely\n")
    brain.import_file(tmp_path / "chat.txt")
    assert sorted(session.started_at.day for session in brain.sessions()) == [3, 25]


def test_a_misspelt_name_lists_the_speakers(brain, tmp_path):
    (tmp_path / "chat.txt").write_text(FILES["android.txt"][1])
    with pytest.raises(WinnowedError, match=r"'Anna'.*Ana.*Ben"):
        brain.import_file(tmp_path / "chat.txt", me="Anna")


def test_an_interrupted_import_resumes(any_brain, tmp_path):
    brain = any_brain
    path = tmp_path / "conversations.json"
    path.write_text(json.dumps([chatgpt_conversation(f"c{n}", "Hello") for n in range(52)]))

    def interrupt(stage, done, total):
        if (stage, done, total) == ("importing", 100, 104):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        brain.import_file(path, progress=interrupt)
    report = brain.import_file(path)
    assert (report.stored, report.skipped, len(brain.sessions())) == (4, 100, 52)
    [whole] = brain.imports()
    assert (whole.id, whole.status, whole.messages) == (report.id, "done", 104)


def test_the_command_imports_the_rest_and_names_a_bad_conversation(brain, cli, tmp_path):
    looped = chatgpt_conversation("looped")
    looped["mapping"]["root"]["parent"] = "reply"
    folder = tmp_path / "export"
    folder.mkdir()
    (folder / "conversations-000.json").write_text(json.dumps([looped, chatgpt_conversation()]))
    (folder / "user.json").write_text('{"id": "u"}')
    outcome = cli("import", folder, "--json")
    assert outcome.code == 1
    assert "'Chat looped'" in outcome.err
    assert json.loads(outcome.out)["damaged"] == {"parent loop": 1}
    assert [session.id for session in brain.sessions()] == ["chatgpt:c1"]
    assert "Imported 0 new of 2" in cli("import", folder).out
    assert cli("import", tmp_path / "missing.json").code == 2


def test_an_exports_empty_lists_are_not_reported_as_chats(brain, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("chat.json", '[{"role": "user", "content": "Hello"}]')
        archive.writestr("message_feedback.json", "[]")
    assert brain.import_file(tmp_path / "export.zip").formats == {"messages": 1}


def test_an_archive_of_archives_says_to_unzip_it(brain, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("Activity/Conversations.zip", "PK")
    with pytest.raises(WinnowedError, match="unzip it"):
        brain.import_file(tmp_path / "export.zip")
