import subprocess
import sys


def test_a_memory_from_remember_to_forget(cli):
    memory = cli("remember", "I live in [bold]Berlin.\x1b[2J", "--tag", "home", "--json").json
    listing = cli("list").out
    assert "[bold]Berlin" in listing
    assert "\x1b" not in listing
    newer = cli("update", memory["id"], "I live in Bonn.", "--json").json
    assert "Bonn" in cli("show", newer["id"]).out
    assert len(cli("history", newer["id"], "--json").json) == 2
    assert cli("stats", "--json").json["memories"]["active"] == 1
    assert cli("forget", newer["id"], "--json").json["memories"] == 2
    assert cli("list", "--status", "all", "--json").json == []


def test_a_document_can_be_shown(cli, tmp_path):
    (tmp_path / "guide.md").write_text("# Deploying\n\nRun the migrations first.")
    [ingested] = cli("ingest", tmp_path / "guide.md", "--json").json
    for verb in ("show", "history"):
        assert "Deploying" in cli(verb, ingested["document"]["id"]).out


def test_a_space_is_never_mistaken_for_the_user(cli):
    assert cli("--space", "", "remember", "We deploy on Fridays.").code == 2
    assert cli("list", "--json").json == []
    assert "the space 'ops'" in cli("--space", "ops", "forget", "--everything").err


def test_user_errors_have_exit_codes_and_no_traceback(cli):
    assert cli("show", "mem_missing").code == 3
    assert cli("remember", "x", "--at", "whenever").code == 2
    assert cli("forget", "--everything").code == 2
    wrong = cli("list", env={"WINNOWED_PROFILE": "loud"})
    assert (wrong.code, "profile" in wrong.err) == (2, True)


def test_the_demo_keeps_drops_replaces_and_answers(cli):
    tour = cli("demo", "--json").json
    status = {memory["text"].lower(): memory["status"] for memory in tour["memories"]}
    assert [text for text in status if status[text] != "active"] == ["i live in berlin."]
    kept = " ".join(status)
    assert all(fact in kept for fact in ("peanut", "sarah", "postgres", "lisbon"))
    assert not any(junk in kept for junk in ("dinner", "bake", "shopper", "door", "tired"))
    assert "Tractor" not in str(tour)
    answers = [asked["hits"][0]["text"] if asked["hits"] else None for asked in tour["questions"]]
    expected = ("lisbon", "berlin", "peanut", "sarah")
    assert all(word in answer.lower() for word, answer in zip(expected, answers, strict=False))
    assert answers[-1] is None
    assert "dropped" in cli("demo").out


def test_help_does_not_load_the_engine():
    command = [sys.executable, "-X", "importtime", "-m", "winnowed", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "recall" in done.stdout
    assert not any(heavy in done.stderr for heavy in ("numpy", "sqlalchemy", "pydantic"))
