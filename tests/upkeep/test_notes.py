import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from dulwich.repo import Repo

from tests.helpers import assistant, files_holding, texts, user
from winnowed import Brain, ConfigError, StoreError
from winnowed.notes.format import read_note

KEY = "sk-ant-api03-" + "Zq8xT2mB" * 8
FACTS = [
    "I live in Berlin.",
    "I am allergic to cashews.",
    "My sister Marta teaches chemistry.",
    "I play the cello.",
    "Our API is written in Elixir.",
    "I drive a green Volvo.",
]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "notes" / "ana"


@pytest.fixture
def brain(store, folder):
    with Brain(store, user_id="ana", notes=folder.parent, notes_git=True) as opened:
        yield opened


def note_with(folder, word, area="memory"):
    (path,) = [p for p in (folder / area).rglob("*.md") if word in read_body(p)]
    return path


def read_body(path):
    return path.read_text().rpartition("\n---\n")[2]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def active(brain):
    return " | ".join(texts(brain.memories()))


def git(folder, *arguments):
    identity = ["-c", "user.name=Ana", "-c", "user.email=ana@example.com"]
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def traces(folder, word):
    """Where a word is left: in files, in their names, or in any git object, reachable or not."""
    with Repo(folder) as repo:
        objects = [repo[name].as_raw_string() for name in repo.object_store]
    in_git = [raw for raw in objects if word.lower().encode() in raw.lower()]
    return [*files_holding(folder, word), *folder.rglob(f"*{word.lower()}*"), *in_git]


def test_the_folder_follows_writes_unasked(brain, folder):
    memory = brain.remember("I live in Berlin.", tags=["home"])
    note = read_note(note_with(folder, "Berlin").read_bytes())
    assert (note.body, note.text("id"), note.items("tags")) == (memory.text, memory.id, ["home"])
    assert {
        "name",
        "description",
        "type",
        "scope",
        "created",
        "confidence",
    } <= note.properties.keys()

    brain.update(memory.id, "I live in Porto.")
    (path,) = (folder / "memory" / "global").iterdir()
    assert read_note(path.read_bytes()).text("supersedes") == memory.id
    assert git(folder, "log", "--format=%s").split() == ["update", "remember"]
    assert git(folder, "status", "--porcelain") == ""
    assert brain.sync_notes().written == 0


def test_the_layout(brain, folder):
    brain.scoped(project="../Shop").remember("The shop's database is Postgres.")
    brain.scoped(agent_id="coder").remember("Always run the linter before a commit.")
    said = [user("I adopted a greyhound called Biscuit."), assistant("Congratulations!")]
    brain.extract(said, session_id="../../s1")
    brain.reflect("../../s1")
    brain.ingest("# Boiler\n\nBleed the radiators in autumn.", name="boiler.md")
    assert note_with(folder, "Postgres").parent.parent == folder / "memory" / "project"
    assert note_with(folder, "linter").parent == folder / "memory" / "agent" / "coder"
    assert note_with(folder, "Congratulations", "raw").parent.name == "transcripts"
    assert note_with(folder, "radiators", "raw").parent.name == "documents"
    assert note_with(folder, "Biscuit", "wiki").parent.name == "episodes"
    assert [path.name for path in folder.parent.iterdir()] == ["ana"]


def test_users_do_not_share_notes(brain, folder):
    brain.remember("I live in Berlin.")
    brain.scoped(user_id="../ana").remember("I live in Quito.")
    assert len(list(folder.parent.iterdir())) == 2
    assert not traces(folder, "Quito")


def test_an_edit_flows_back_as_a_new_version(brain, folder):
    old = brain.remember("I live in Berlin.")
    path = note_with(folder, "Berlin")
    edit(path, "Berlin", "Porto")
    assert brain.sync_notes().edited == (f"memory/global/{path.name}",)
    assert "Porto" in brain.recall("Where do I live?")[0].text
    assert len(brain.history(old.id)) == 2
    edit(path, "Porto", "Braga")
    brain.sync_notes()
    assert "Braga" in active(brain) and "Porto" not in active(brain)


def test_edited_properties_flow_back_and_survive(brain, folder):
    brain.remember("I live in Berlin.", tags=["city"])
    path = note_with(folder, "Berlin")
    edit(path, "tags:\n- city\npinned: false", "tags: [home]\npinned: true\naliases: [flat]")
    brain.sync_notes()
    (memory,) = brain.memories()
    assert (memory.tags, memory.pinned) == (("home",), True)
    assert read_note(path.read_bytes()).items("aliases") == ["flat"]
    assert brain.sync_notes().edited == ()


def test_edits_flow_back_when_the_brain_is_opened(store, brain, folder):
    brain.remember("I live in Berlin.")
    edit(note_with(folder, "Berlin"), "Berlin", "Porto")
    with Brain(store, user_id="ana", notes=folder.parent) as again:
        assert "Porto" in again.recall("Where do I live?")[0].text


def test_a_new_note_is_remembered_and_redacted(brain, folder):
    brain.scoped(project="Web Shop").remember("The shop's database is Postgres.")
    path = note_with(folder, "Postgres").with_name("Deploys.md")
    path.write_text(f"Deploys use the key {KEY} on Fridays.")
    path.with_name("Untitled.md").touch()
    report = brain.sync_notes()
    assert (len(report.added), report.problems) == (1, ())
    (added,) = [memory for memory in brain.memories() if "Fridays" in memory.text]
    assert added.project == "Web Shop"
    assert read_note(path.read_bytes()).text("id") == added.id
    assert not traces(folder.parent / "ana", KEY) and not files_holding(folder.parent.parent, KEY)


def test_deleting_a_note_withdraws_its_memory(brain, folder):
    brain.extract([user("I am allergic to cashews."), user("I play the cello.")], session_id="s")
    note_with(folder, "cashews").unlink()
    assert len(brain.sync_notes().deleted) == 1
    assert "cashews" not in " ".join(texts(brain.recall("cashew allergy")))
    brain.undo(brain.changes()[0].id)
    assert note_with(folder, "cashews")


def test_moving_a_note_is_not_deleting_it(brain, folder):
    for fact in FACTS[:2]:
        brain.remember(fact)
    moved = note_with(folder, "Berlin").rename(folder / "memory" / "Home.md")
    report = brain.sync_notes()
    assert (report.added, report.deleted, report.written) == ((), (), 0)
    assert note_with(folder, "Berlin") == moved


@pytest.mark.parametrize("lost", ["folder", "areas", "files", "most", "record"])
@pytest.mark.parametrize("write_first", [False, True])
def test_a_lost_folder_is_written_again(brain, folder, lost, write_first):
    for fact in FACTS:
        brain.remember(fact)
    paths = sorted(folder.rglob("*.md"))
    trees = {"folder": folder, "areas": folder / "memory", "record": folder / ".winnowed"}
    if lost in trees:
        shutil.rmtree(trees[lost])
    else:
        for path in paths[lost == "most" :]:
            path.unlink()
    if write_first:
        brain.remember("I was born in Lyon.")
    assert brain.sync_notes().deleted == ()
    assert len(list(brain.memories())) == len(FACTS) + write_first
    assert all(path.exists() for path in paths)


def test_an_edit_on_both_sides_loses_neither(brain, folder):
    memory = brain.remember("I live in Berlin.")
    edit(note_with(folder, "Berlin"), "Berlin", "Porto")
    brain.update(memory.id, "I live in Lisbon.")
    assert "Porto" in active(brain) and "Lisbon" in active(brain)
    assert note_with(folder, "Porto") != note_with(folder, "Lisbon")
    assert len(brain.reviews()) == 1


def test_edits_to_different_parts_are_merged(brain, folder):
    memory = brain.remember("I live in Berlin.", tags=["city"])
    edit(note_with(folder, "Berlin"), "- city", "- home")
    brain.update(memory.id, "I live in Lisbon.")
    (merged,) = brain.memories()
    assert "Lisbon" in merged.text and merged.tags == ("home",)


@pytest.mark.parametrize("damage", [b"---\ntags: [a\n---\nPorto", b"---\nid: x", b"\xff\xfe", b""])
def test_a_broken_note_is_named_and_left_alone(brain, folder, damage):
    memory = brain.remember("I live in Berlin.")
    path = note_with(folder, "Berlin")
    path.write_bytes(damage)
    brain.pin(memory.id)
    assert [problem.path for problem in brain.sync_notes().problems] == [
        f"memory/global/{path.name}"
    ]
    assert path.read_bytes() == damage and "Berlin" in active(brain)


def test_links_are_not_followed(brain, folder, tmp_path):
    brain.remember("I live in Berlin.")
    (outside := tmp_path / "outside").mkdir()
    (outside / "diary.md").write_text("I keep a ferret.")
    (folder / "memory" / "diary.md").symlink_to(outside / "diary.md")
    (folder / "memory" / "project").symlink_to(outside)
    brain.scoped(project="shop").remember("The shop's database is Postgres.")
    assert len(brain.sync_notes().problems) == 2
    assert "ferret" not in active(brain)
    assert [path.name for path in outside.iterdir()] == ["diary.md"]


def test_lines_added_to_a_page_become_memories(brain, folder):
    for fact in FACTS[:3]:
        brain.remember(fact, tags=["basics"])
    brain.consolidate()
    page = note_with(folder, "# Basics", "wiki")
    assert note_with(folder, "Berlin").stem in page.read_text()
    assert git(folder, "log", "-1", "--format=%s").strip() == "consolidate"
    page.write_text(page.read_text() + "- I speak Finnish.\n")
    brain.sync_notes()
    assert "Finnish" in active(brain) and len(list(brain.memories())) == 4
    brain.retract(brain.recall("cashews")[0].id)
    assert "cashews" not in page.read_text()


def test_a_persons_own_file_is_a_document(brain, folder):
    (path := folder / "wiki" / "boiler.md").parent.mkdir(parents=True)
    path.write_text(text := "Bleed the radiators in autumn.")
    brain.sync_notes()
    assert brain.recall("radiators")[0].kind == "document"
    assert path.read_text() == text and not (folder / "raw").exists()
    path.unlink()
    brain.sync_notes()
    assert brain.recall("radiators") == []


def test_forget_reaches_notes_and_git_without_the_setting(store, brain, folder):
    said = [user("My sister Marta has narcolepsy."), user("I play the cello.")]
    brain.extract(said, session_id="s1")
    brain.reflect("s1")
    brain.remember("I live in Berlin.")
    brain.remember("I drive a green Volvo.")
    edit(note_with(folder, "Volvo"), "Volvo", "Saab")
    brain.sync_notes()
    git(folder, "branch", "mine")
    git(folder, "tag", "-a", "-m", "so far", "v1")
    git(folder, "gc", "--quiet")
    path = note_with(folder, "narcolepsy")
    shutil.copy(path, path.with_name("copy.md"))
    commits = len(git(folder, "log", "--oneline").splitlines())
    assert traces(folder, "narcolepsy")

    with Brain(store, user_id="ana") as plain:
        plain.forget(read_note(path.read_bytes()).text("id"))
    assert not traces(folder, "narcolepsy") and not files_holding(store, "narcolepsy")
    assert len(git(folder, "log", "--oneline").splitlines()) == commits + 1
    assert "Volvo" in git(folder, "log", "-p")
    assert note_with(folder, "cello", "raw")
    assert git(folder, "fsck", "--strict") == git(folder, "status", "--porcelain") == ""


def test_a_forgotten_note_does_not_return_from_a_backup(brain, folder):
    memory = brain.remember("I have narcolepsy.")
    content = (path := note_with(folder, "narcolepsy")).read_bytes()
    brain.forget(memory.id)
    path.write_bytes(content)
    brain.sync_notes()
    assert active(brain) == "" and not path.exists()


def test_forgetting_a_user_empties_the_folder(brain, folder):
    brain.extract([user("I have narcolepsy.")], session_id="s1")
    note_with(folder, "narcolepsy").write_text("---\nbroken, and about narcolepsy")
    brain.forget(everything=True)
    assert not traces(folder, "narcolepsy")
    brain.remember("I live in Berlin.")
    assert note_with(folder, "Berlin")


def test_doctor_finishes_an_erasure_that_was_cut_short(store, brain, folder):
    memory = brain.remember("I have narcolepsy.")
    away = folder.rename(folder.with_name("unmounted"))
    with Brain(store, user_id="ana") as plain:
        plain.forget(memory.id)
        away.rename(folder)
        assert traces(folder, "narcolepsy")
        assert plain.doctor().ok
    assert not traces(folder, "narcolepsy")


def test_a_message_reaches_the_folder_only_after_its_job(store, folder):
    with Brain(
        store, user_id="ana", notes=folder.parent, notes_git=True, background=False
    ) as brain:
        brain.extract([user("I play the cello.")], session_id="s1")
        brain.extract([user("I am interviewing at Zalando.")], session_id="s1", wait=False)
        brain.sync_notes()
        assert note_with(folder, "cello", "raw") and not traces(folder, "Zalando")
        brain.maintain()
        assert note_with(folder, "Zalando", "raw")


def test_another_brains_folder_is_refused(brain, folder, tmp_path):
    brain.remember("I live in Berlin.")
    with Brain(tmp_path / "other", user_id="ana", notes=folder.parent) as other:
        with pytest.raises(ConfigError, match="another brain"):
            other.sync_notes()
        assert other.scoped(user_id="ben").import_notes(folder).memories == 1
        shutil.rmtree(folder / ".winnowed")
        assert len(other.sync_notes().added) == 1 and "Berlin" in active(other)
    assert note_with(folder, "Berlin")


def test_writers_on_several_threads_leave_one_note_each(brain, folder):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(brain.remember, FACTS))
    assert len(list(folder.rglob("*.md"))) == len(FACTS)
    assert git(folder, "status", "--porcelain") == ""


def test_sync_needs_the_setting(cli):
    refused = cli("notes", "sync")
    assert refused.code == 2 and "WINNOWED_NOTES" in refused.err


def test_only_locks_that_a_killed_sync_left_are_cleared(brain, folder):
    brain.remember("I live in Berlin.")
    (folder / ".git" / "index.lock").touch()
    brain.remember("I play the cello.")
    with pytest.raises(StoreError, match="Git is busy"):
        brain.sync_notes()
    (folder / ".winnowed" / "in-git").touch()
    assert brain.sync_notes().commit == git(folder, "rev-parse", "HEAD").strip()
    assert git(folder, "status", "--porcelain") == ""


def test_the_round_trip_on_each_database(any_store, folder):
    with Brain(any_store, user_id="ana", notes=folder.parent, notes_git=True) as brain:
        brain.extract([user(fact) for fact in FACTS], session_id="s1")
        brain.reflect("s1")
        edit(note_with(folder, "Berlin"), "Berlin", "Porto")
        note_with(folder, "Volvo").unlink()
        report = brain.sync_notes()
        assert (len(report.edited), len(report.deleted), report.problems) == (1, 1, ())
        assert "Porto" in active(brain) and not files_holding(folder / "raw", "Volvo")
        brain.forget(read_note(note_with(folder, "cashews").read_bytes()).text("id"))
        assert not traces(folder, "cashews") and brain.doctor().faults == ()
