"""The real Claude Code and Codex, connected as a user would, and led by a scripted model."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.agents.scripted import ScriptedModel, Use
from tests.agents.test_hooks import agent, eventually  # noqa: F401
from tests.helpers import texts

PROGRAMS = os.environ.get("WINNOWED_TEST_AGENTS")
pytestmark = pytest.mark.skipif(
    not PROGRAMS, reason="no agents: export WINNOWED_TEST_AGENTS=$(scripts/agents)"
)
QUIET = (
    *("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY"),
    *("DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"),
)
CODEX_SETTINGS = """\
model_provider = "scripted"
[analytics]
enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "{}/v1"
wire_api = "responses"
"""
CHECK = """\
#!/bin/sh
[ -n "$SHOP_DB" ] || { echo "ConfigError: the setting SHOP_DB is missing" >&2; exit 1; }
"""
LESSON = "The check has to be run with SHOP_DB set, otherwise it cannot find the database."


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server
        server.shutdown()


@pytest.fixture
def launch(agent, home, model):  # noqa: F811
    """Run one session to its end, and return all that the model was last shown."""
    repository = home / "shop"
    (repository / ".git").mkdir(parents=True)
    (repository / "check").write_text(CHECK)
    (repository / "check").chmod(0o755)
    kept = ("HOME", "PATH", "PYTHONPATH", "HF_HOME", "XDG_", "WINNOWED_")
    env = {name: value for name, value in os.environ.items() if name.startswith(kept)}
    env |= {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "placeholder"}
    # Whatever else a program tries to reach goes to the scripted model, which refuses it.
    env |= {"HTTPS_PROXY": model.url, "HF_HUB_OFFLINE": "1", **dict.fromkeys(QUIET, "1")}

    def run(command, *steps):
        agent.told("UserPromptSubmit", prompt="Is the process ready?", session="warm")
        model.steps = list(steps)
        done = subprocess.run(
            [Path(PROGRAMS, command[0]), *command[1:]],
            cwd=repository,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stderr
        assert model.steps == []
        return json.dumps(model.requests[-1])

    return run


def test_claude_code_learns_in_one_session_and_is_told_in_the_next(launch, cli, brain, home, agent):  # noqa: F811
    assert cli("connect", "claude-code").code == 0
    claude = ["claude", "--allowedTools", "Bash,Write,mcp__winnowed", "-p"]
    launch(
        [*claude, "Get the check going. From now on, always answer in British English."],
        Use("Bash", {"command": "./check"}),
        Use("Bash", {"command": "SHOP_DB=test ./check"}),
        Use("Write", {"file_path": str(home / "shop/db.py"), "content": "NAME = 'test'\n"}),
        LESSON,
    )
    [episode] = eventually(brain.episodes)
    assert f"Agent: {LESSON}" in texts(brain.lessons())
    assert [artifact.title for artifact in brain.artifacts()] == ["db.py"]

    note = {"content": "The importer needs sorted rows.", "lesson": True, "files": "load.py"}
    shown = launch(
        [*claude, "carry on"],
        Use("Bash", {"command": "sh check"}),
        Use("mcp__winnowed__memory_remember", note),
        Use("Bash", {"command": "sh check"}),
        "Stopping here.",
    )
    assert shown.count("PostToolUseFailure:Bash hook additional context") == 1
    assert shown.count("British English") == 1
    assert brain.lessons()[0].metadata["files"] == ["load.py"]

    resumed = [*claude, "thanks", "--resume", episode.session_id, "--fork-session"]
    assert "SessionStart hook additional context" not in launch(resumed, "Cheers.")
    eventually(lambda: len(brain.episodes()) == 3)
    assert texts(brain.transcript(brain.episodes()[0].session_id)) == ["thanks", "Cheers."]
    launch([*claude, "hello", "--no-session-persistence"], "Hello.")
    agent.stop()
    assert [log.read_text() for log in agent.runtime.glob("*/*.log")] == [""]

    report = cli("import", home / ".claude/projects", "--json").json
    assert (report["stored"], report["unknown"]) == (0, {})


def in_script(tool, text=None, **arguments):
    """Codex's default model calls its tools from JavaScript."""
    return Use("exec", f"text(await tools.{tool}({json.dumps(text or arguments)}))", "functions")


def test_codex_has_the_tools_and_the_hooks(launch, cli, brain, home, model):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(CODEX_SETTINGS.format(model.url))
    assert "/hooks" in cli("connect", "codex").out
    # A person trusts the hooks in /hooks. These flags are Codex's own for unattended runs.
    codex = ["codex", "exec", "--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
    codex += ["--skip-git-repo-check"]
    launch(
        [*codex, "Get the check going."],
        in_script("exec_command", cmd="./check"),
        in_script("exec_command", cmd="SHOP_DB=test ./check"),
        in_script("apply_patch", "*** Begin Patch\n*** Add File: db.py\n+NAME = 1\n*** End Patch"),
        LESSON,
    )
    eventually(brain.episodes)
    assert f"Agent: {LESSON}" in texts(brain.lessons())
    for lesson in brain.lessons():
        assert lesson.metadata["errors"] == ["ConfigError: the setting SHOP_DB is missing"]
    assert [artifact.title for artifact in brain.artifacts()] == ["db.py"]

    shown = launch(
        [*codex, "carry on"],
        in_script("exec_command", cmd="sh check"),
        in_script("mcp__winnowed__memory_list_brains"),
        "Stopping here.",
    )
    assert shown.count(LESSON) == 2  # In the brief, and when the error came back.
    assert str(home / "shop") in json.dumps(model.requests[-1]["input"][-1])
