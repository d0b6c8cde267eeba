import json
import shlex
import tomllib

import pytest

from winnowed import ConfigError
from winnowed.integrations.connect import Client, apply_edit, plan
from winnowed.transfer.projects import project_of

pytestmark = pytest.mark.usefixtures("home")

OTHER_HOOK = {"matcher": "*", "hooks": [{"type": "command", "command": "say done"}]}
CODEX = """# my settings
model = "gpt-5"  # the good one

[mcp_servers.github]
command = "gh-mcp"

[profiles.fast]
model = "mini"
"""


def run(client, options):
    for edit in plan(client, options):
        if edit.changed:
            apply_edit(edit)


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("client", Client)
def test_connecting_twice_changes_nothing_more(client):
    run(client, {"user": "ana"})
    assert not any(edit.changed for edit in plan(client, {"user": "ana"}))
    run(client, None)
    assert not any("winnowed" in edit.before for edit in plan(client, None))


@pytest.mark.parametrize("client", Client)
def test_disconnecting_creates_no_file(client, home):
    run(client, None)
    assert list(home.iterdir()) == []


def test_claude_code_keeps_other_entries_and_gets_them_back(cli, home, store):
    state = {"name": "Zoë \ud83d", "mcpServers": {"github": {"command": "gh-mcp"}}}
    servers = written(home / ".claude.json", json.dumps(state, indent=2))
    text = json.dumps({"hooks": {"Stop": [OTHER_HOOK]}, "model": "opus"}, indent="\t") + "\n"
    settings = written(home / ".claude" / "settings.json", text)
    before = servers.read_bytes(), settings.read_bytes()

    assert cli("connect", "claude-code").code == 0
    entries = json.loads(servers.read_text())["mcpServers"]
    assert entries["github"] == {"command": "gh-mcp"}
    assert {f"--store={store}", "--user=ana", "mcp"} <= set(entries["winnowed"]["args"])
    hooks = json.loads(settings.read_text())["hooks"]
    assert hooks["Stop"][0] == OTHER_HOOK
    assert f"--store={store}" in shlex.split(hooks["UserPromptSubmit"][0]["hooks"][0]["command"])

    assert cli("disconnect", "claude-code").code == 0
    assert (servers.read_bytes(), settings.read_bytes()) == before


def test_reconnecting_replaces_our_hooks_and_keeps_the_users_additions(home):
    run(Client.CLAUDE_CODE, {"user": "ana"})
    settings, servers = home / ".claude" / "settings.json", home / ".claude.json"
    document = json.loads(settings.read_text())
    document["hooks"]["Stop"][0]["hooks"] += OTHER_HOOK["hooks"]
    settings.write_text(json.dumps(document))
    servers.write_text(servers.read_text().replace('"command"', '"env": {"A": "1"}, "command"'))

    run(Client.CLAUDE_CODE, {"user": "ben o'brien; ls"})
    theirs, ours = json.loads(settings.read_text())["hooks"]["Stop"]
    assert theirs["hooks"] == OTHER_HOOK["hooks"]
    assert shlex.split(ours["hooks"][0]["command"])[-1] == "--user=ben o'brien; ls"
    assert json.loads(servers.read_text())["mcpServers"]["winnowed"]["env"] == {"A": "1"}


@pytest.mark.parametrize(
    "text",
    [
        CODEX,
        CODEX.replace("\n", "\r\n"),
        "\ufeff" + CODEX,
        'mcp_servers = { github = { command = "gh-mcp" } }  # inline\n',
        'mcp_servers.github.command = "gh-mcp"  # dotted\nmodel = "x"\n',
        CODEX + '\n[mcp_servers.jira]  # out of order\ncommand = "jira"',
    ],
)
def test_toml_keeps_its_comments_and_entries(home, text):
    path = written(home / ".codex" / "config.toml", text)
    original = tomllib.loads(text.lstrip("\ufeff"))
    run(Client.CODEX, {})
    run(Client.CODEX, {"user": "ben"})
    connected = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    assert "--user=ben" in connected["mcp_servers"].pop("winnowed")["args"]
    assert connected == original
    assert path.read_text().count("#") == text.count("#")
    run(Client.CODEX, None)
    assert path.read_bytes().decode().split() == text.split()


def test_a_dry_run_shows_the_change_and_writes_nothing(cli, home):
    outcome = cli("connect", "cursor", "--dry-run")
    assert "${workspaceFolder}" in outcome.out
    assert not (home / ".cursor").exists()


@pytest.mark.parametrize(
    "text", ["{ // comment\n}", "[]", '{"hooks": []}', '{"hooks": {"Stop": 1}}']
)
def test_one_unreadable_file_stops_every_edit(home, text):
    settings = written(home / ".claude" / "settings.json", text)
    with pytest.raises(ConfigError, match=r"settings\.json"):
        run(Client.CLAUDE_CODE, {})
    assert settings.read_text() == text
    assert not (home / ".claude.json").exists()


def test_links_and_permissions_survive(home):
    real = written(home / "dotfiles" / "mcp.json", "{}")
    real.chmod(0o640)
    (home / ".cursor").mkdir()
    (home / ".cursor" / "mcp.json").symlink_to(real)
    run(Client.CURSOR, {})
    assert "winnowed" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640
    assert list(real.parent.iterdir()) == [real]


def test_a_file_that_changed_meanwhile_is_not_overwritten(home):
    [edit] = plan(Client.CURSOR, {})
    written(edit.path, '{"new": 1}')
    with pytest.raises(ConfigError, match="Try again"):
        apply_edit(edit)
    assert edit.path.read_text() == '{"new": 1}'


def test_a_password_is_never_put_on_a_command_line(cli, home):
    outcome = cli("--store", "postgresql://ana:hunter2@localhost/db", "connect", "codex")
    assert outcome.code == 2
    assert "hunter2" not in outcome.err
    assert not (home / ".codex").exists()


def test_a_project_is_a_repository_with_its_subfolders_and_worktrees(home):
    for folder in (".git", "api/.git/worktrees/fix", "api/src", "old/api/.git", "notes"):
        (home / folder).mkdir(parents=True)
    written(home / "fix" / ".git", f"gitdir: {home}/api/.git/worktrees/fix\n")
    assert project_of(home / "api" / "src") == project_of(home / "fix") == str(home / "api")
    assert project_of(home / "old" / "api") == str(home / "old" / "api")
    assert project_of(home / "notes") == str(home / "notes")
