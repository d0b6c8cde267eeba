import fcntl
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.helpers import texts
from winnowed.integrations.connect import Client, plan
from winnowed.integrations.hooks import context
from winnowed.integrations.hooks.context import AgentView


class Agent:
    """Plays Claude Code: writes transcripts, and runs the command that `connect` installs."""

    def __init__(self, home, runtime, store):
        self.home, self.runtime = home, runtime
        settings = plan(Client.CLAUDE_CODE, {"store": str(store), "user": "ana"})[1].after
        self.command = json.loads(settings)["hooks"]["Stop"][0]["hooks"][0]["command"]

    def run(self, stdin):
        done = subprocess.run(self.command, shell=True, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0
        return done

    def fire(self, name, project="shop", session="s1", **fields):
        event = {
            "hook_event_name": name,
            "session_id": session,
            "cwd": str(self.home / project),
            "transcript_path": str(self.home / f"{session}.jsonl"),
        }
        return self.run(json.dumps(event | fields))

    def told(self, name, **fields):
        def attempt():
            done = self.fire(name, **fields)
            return "not ready" not in done.stderr and done

        done = eventually(attempt)
        assert done.stderr == ""
        output = json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else {}
        assert output.get("hookEventName", name) == name
        return output.get("additionalContext", "")

    def say(self, role, content, session="s1"):
        path = self.home / f"{session}.jsonl"
        count = len(path.read_text().splitlines()) if path.exists() else 0
        record = {
            "type": role,
            "uuid": f"u{count}",
            "parentUuid": f"u{count - 1}" if count else None,
            "sessionId": session,
            "cwd": str(self.home / "shop"),
            "timestamp": f"2026-03-01T10:00:{count:02}Z",
            "message": {"role": role, "content": content},
        }
        with path.open("a") as transcript:
            print(json.dumps(record), file=transcript)

    def processes(self):
        running = []
        for path in self.runtime.glob("*/*.lock"):
            with path.open() as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    running.append(int(eventually(path.read_text)))
        return running

    def stop(self, how=signal.SIGTERM):
        for process in self.processes():
            os.kill(process, how)
        eventually(lambda: not self.processes())


def eventually(check):
    deadline = time.monotonic() + 90
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def agent(home, store, monkeypatch):
    # Not under tmp_path: a socket's path must be short.
    with tempfile.TemporaryDirectory() as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        monkeypatch.setenv("WINNOWED_HOOK_IDLE", "60")
        playing = Agent(home, Path(runtime), store)
        yield playing
        playing.stop()


def test_project_facts_stay_and_personal_ones_follow(agent, brain, cli):
    agent.say("user", "We decided to use Postgres for the billing service.")
    agent.say("assistant", [{"type": "text", "text": "I will draft the schema."}])
    assert agent.fire("Stop").stdout == ""
    agent.say("user", "I am allergic to peanuts.")
    agent.fire("SessionEnd")
    eventually(brain.episodes)
    assert cli("import", agent.home / "s1.jsonl").code == 0
    assert len(brain.transcript("s1")) == 3

    database = {"prompt": "Which database does the billing service use?", "session": "s2"}
    injected = agent.told("UserPromptSubmit", **database)
    assert "Postgres" in injected
    assert "Postgres" in agent.told("SessionStart", session="s2")
    assert "Postgres" not in agent.told("UserPromptSubmit", project="blog", **database)
    elsewhere = agent.told("SessionStart", project="blog", session="s3")
    assert "peanuts" in elsewhere
    assert "Postgres" not in elsewhere

    agent.say("user", f"{injected}\nPlease list the open tickets.", session="s2")
    agent.fire("Stop", session="s2")
    agent.stop()
    assert texts(brain.transcript("s2")) == ["Please list the open tickets."]


def test_one_private_process_serves_all_and_is_replaced_when_killed(agent):
    with ThreadPoolExecutor() as pool:
        assert [done.stderr for done in pool.map(agent.fire, ["SessionEnd"] * 3)] == [""] * 3
    [first] = agent.processes()
    [socket] = agent.runtime.glob("*/*.sock")
    assert (socket.stat().st_mode & 0o777, socket.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    agent.stop(signal.SIGKILL)
    assert agent.fire("SessionEnd").stderr == ""
    assert agent.processes() not in ([], [first])


def test_the_process_finishes_its_work_and_exits_when_idle(agent, brain, monkeypatch):
    monkeypatch.setenv("WINNOWED_HOOK_IDLE", "0.2")
    agent.say("user", "I am allergic to peanuts.")
    agent.fire("Stop")
    eventually(lambda: not agent.processes())
    assert "peanuts" in texts(brain.memories())[0]
    assert not list(agent.runtime.glob("*/*.sock"))


def test_failures_are_reported_and_never_block(agent, store):
    for stdin in ("", "[]", '{"hook_event_name": "Stop"}'):
        done = agent.run(stdin)
        assert (done.stdout, "skipped" in done.stderr) == ("", True)
    assert agent.processes() == []
    store.write_text("not a folder")
    eventually(lambda: str(store) in agent.fire("UserPromptSubmit", prompt="Add a test").stderr)


def test_a_socket_folder_that_others_can_open_is_refused(agent):
    shared = agent.runtime / f"winnowed-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert "only you" in agent.fire("Stop").stderr
    assert list(shared.iterdir()) == []


def test_the_client_imports_only_the_standard_library():
    code = (
        "import sys; before = set(sys.modules); import winnowed.integrations.hooks.client;"
        "print(*{m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "winnowed\n"


def test_context_is_short_and_leaves_out_what_the_agent_can_see(brain):
    turns = [f"The importer logged warning {n}: " + "international " * 150 for n in range(10)]
    brain.extract([{"role": "assistant", "content": turn} for turn in turns], session_id="s1")
    prompt = "Why did the importer log warning 7?"
    assert 0 < len(context.for_prompt(brain, AgentView("s2"), prompt)) < 10_000
    assert context.for_prompt(brain, AgentView("s1"), prompt) == ""
    assert "importer" in context.for_prompt(
        brain, AgentView("s1", brain.sessions()[0].ended_at), prompt
    )


def test_a_prompt_that_asks_for_nothing_gets_nothing(brain):
    brain.remember("I like short commit messages.")
    for prompt in ("", "Yes, go ahead.", "thanks, looks good", "/clear"):
        assert context.for_prompt(brain, AgentView("s1"), prompt) == ""
    assert "short commit" in context.for_prompt(
        brain, AgentView("s1"), "/review the commit messages"
    )


def test_an_order_that_only_shares_everyday_words_with_memory_gets_nothing(brain):
    brain.extract([{"role": "user", "content": "Add a file for the mailer. We use Postmark."}])
    brain.remember("We deploy to Hetzner.")
    for prompt in ("add a docstring to this file", "undo that last change", "write a haiku"):
        assert context.for_prompt(brain, AgentView("s1"), prompt) == ""
    told = context.for_prompt(brain, AgentView("s1"), "add a deploy script")
    assert "Hetzner" in told and "Postmark" not in told


def test_a_session_starts_with_its_own_projects_facts(brain):
    shop = brain.scoped(project="shop")
    shop.remember("This service is deployed with Fly.io.")
    assert context.at_start(shop, AgentView("s1")).count("Fly.io") == 1
    assert context.at_start(brain.scoped(project="blog"), AgentView("s1")) == ""


def test_a_session_is_told_each_thing_once_and_in_one_block(brain):
    shop, view = brain.scoped(project="shop"), AgentView("s1")
    shop.remember("Always answer in British English.")
    shop.remember("The staging database is wiped on Sundays.")
    assert context.at_start(shop, view).count("<winnowed-memory>") == 1
    shop.remember("The mailer uses Postmark.")
    assert context.for_prompt(shop, view, "Is the staging database empty?") == ""
    assert "Postmark" in context.for_prompt(shop, view, "The mailer is down.")
    assert context.for_prompt(shop, view, "The mailer is down.") == ""
