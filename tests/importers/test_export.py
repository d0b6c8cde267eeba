import csv
import json

import pytest

from tests.helpers import assistant, texts, user
from winnowed import Brain, WinnowedError


def fill(brain):
    said = [user("I live in Porto. My sister Inês is a vet."), assistant("Noted.")]
    brain.extract(said, session_id="s1", at="2024-01-05T10:00:00+01:00", metadata={"app": "x"})
    brain.scoped(project="p").extract([user("We use Postgres for the shop.")], session_id="s2")
    brain.extract([user("I now live in Lisbon.")], session_id="s3", at="2025-01-05T10:00:00Z")


def records(brain, path):
    brain.export_file(path)
    return path.read_text(encoding="utf-8").splitlines()[1:]


def test_importing_an_export_gives_an_equal_store(any_brain, tmp_path):
    fill(any_brain)
    any_brain.scoped(user_id="ben").remember("I play the cello.")
    exported = records(any_brain, tmp_path / "ana.jsonl")
    assert not any("cello" in line for line in exported)

    copy = any_brain.scoped(user_id="copy")
    assert copy.import_file(tmp_path / "ana.jsonl").restored == len(exported) - 1
    assert records(copy, tmp_path / "copy.jsonl") == exported
    assert list(copy.memories(status=None)) == list(any_brain.memories(status=None))
    question = "Where do I live?"
    assert copy.recall(question)[0].text == any_brain.recall(question)[0].text
    assert copy.import_file(tmp_path / "ana.jsonl").restored == 0


def test_an_interrupted_restore_resumes(brain, tmp_path):
    fill(brain)
    brain.extract([assistant(f"Step {n}.") for n in range(260)], session_id="more than a page")
    exported, copy = records(brain, tmp_path / "ana.jsonl"), brain.scoped(user_id="copy")

    def interrupt(stage, done, total):
        if stage == "importing" and done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        copy.import_file(tmp_path / "ana.jsonl", progress=interrupt)
    assert 0 < copy.import_file(tmp_path / "ana.jsonl").restored < len(exported) - 1
    assert records(copy, tmp_path / "copy.jsonl") == exported


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[: text.rindex('{"end"')], "cut off"),
        (lambda text: text.replace('"version":1', '"version":99'), "format 99"),
        (lambda text: text.replace('"status":"active"', '"status":"odd"'), "memories.status"),
        (lambda text: text.replace('"table":"jobs"', '"table":"note_folders"'), "no table"),
    ],
)
def test_a_spoiled_export_restores_nothing(brain, tmp_path, spoil, cause):
    fill(brain)
    path, copy = tmp_path / "ana.jsonl", brain.scoped(user_id="copy")
    brain.export_file(path)
    path.write_text(spoil(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(WinnowedError, match=cause):
        copy.import_file(path)
    assert copy.export_file(path) == 0


def test_a_restore_does_not_mix_with_other_data(brain, tmp_path):
    fill(brain)
    brain.export_file(tmp_path / "ana.jsonl")
    ben = brain.scoped(user_id="ben")
    ben.remember("I play the cello.")
    with pytest.raises(WinnowedError, match="already has other data"):
        ben.import_file(tmp_path / "ana.jsonl")
    assert len(list(ben.memories())) == 1


def test_a_project_cannot_export_the_whole_user(brain, tmp_path):
    with pytest.raises(WinnowedError, match="no agent or project"):
        brain.scoped(project="p").export_file(tmp_path / "ana.jsonl")


def test_csv_holds_no_formula(brain, cli, tmp_path):
    brain.remember("=SUM(A1:A9) is Zoë's favourite formula", tags=["@work"])
    assert cli("export", tmp_path / "ana.csv", "--json").json["records"] == 1
    with (tmp_path / "ana.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["text"].startswith("'=SUM(A1:A9) is Zoë's")
    assert not any(cell.startswith(("=", "@", "+", "-")) for cell in row.values())


def test_a_backup_of_an_open_store_is_a_store(brain, cli, tmp_path):
    fill(brain)
    assert json.loads(cli("backup", tmp_path / "copy", "--json").out)["rows"] > 0
    with Brain(tmp_path / "copy", user_id="ana") as copy:
        assert texts(copy.recall("Where do I live?")) == texts(brain.recall("Where do I live?"))
    assert "already exists" in cli("backup", tmp_path / "copy").err
