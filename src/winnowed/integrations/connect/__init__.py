"""Add Winnowed to a coding agent's configuration, or take it out again."""

import os
import shlex
import sys
from collections.abc import Mapping
from enum import StrEnum
from functools import partial
from pathlib import Path

from winnowed.integrations.connect.entries import set_codex_server, set_hooks, set_server
from winnowed.integrations.connect.files import Edit, apply_edit, plan_edit
from winnowed.integrations.hooks import client as hook_client

__all__ = ["HOOK_COMMAND", "Client", "Edit", "apply_edit", "plan"]


class Client(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"
    CODEX = "codex"


# How each client tells a server which folder it is working in. Claude Desktop has none.
_WORKDIRS = {Client.CLAUDE_CODE: ".", Client.CODEX: ".", Client.CURSOR: "${workspaceFolder}"}

# -P keeps the working directory, which is someone's repository, off the import path.
_PYTHON = (sys.executable, "-P", "-m")
# Without site-packages, Python starts in a third of the time.
HOOK_COMMAND = (sys.executable, "-I", "-S", hook_client.__file__)


def plan(client: Client, options: Mapping[str, str] | None) -> list[Edit]:
    """The edits that connect a client or, given no options, disconnect it. Nothing is written.

    The options are those that precede the verb on the command line, such as `store` and `user`.
    """
    server, hook = None, None
    if options is not None:
        flags = [f"--{name}={value}" for name, value in options.items()]
        workdir = ["--workdir", _WORKDIRS[client]] if client in _WORKDIRS else []
        server = [*_PYTHON, "winnowed", *flags, "mcp", *workdir]
        hook = shlex.join([*HOOK_COMMAND, *flags])
    editor = partial(set_server, table="mcpServers", command=server)
    if client is Client.CODEX:
        editor = partial(set_codex_server, command=server, variables=_variables())
    edits = [plan_edit(_servers_file(client), editor)]
    # The hooks need Unix sockets.
    if client in (Client.CLAUDE_CODE, Client.CODEX) and sys.platform != "win32":
        for_codex = client is Client.CODEX
        file = (
            _servers_file(client).with_name("hooks.json")
            if for_codex
            else _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"
        )
        edits.append(plan_edit(file, partial(set_hooks, command=hook, for_codex=for_codex)))
    return edits


def _variables() -> list[str]:
    """All that decide which store, scope, settings and models the server uses."""
    from winnowed.config import Settings

    ours = ("config", "tenant", "user", "agent", "project", "space", *Settings.model_fields)
    others = ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_OFFLINE"]
    return [*others, *dict.fromkeys(f"WINNOWED_{name.upper()}" for name in ours)]


def _servers_file(client: Client) -> Path:
    home = Path.home()
    match client:
        case Client.CLAUDE_CODE:
            return _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json"
        case Client.CLAUDE_DESKTOP:
            return _desktop_folder() / "claude_desktop_config.json"
        case Client.CURSOR:
            return home / ".cursor" / "mcp.json"
        case Client.CODEX:
            return _folder("CODEX_HOME", home / ".codex") / "config.toml"


def _desktop_folder() -> Path:
    """Windows gives the MSIX build a private copy of the settings folder, and it reads that."""
    from platformdirs import user_config_path

    local = os.environ.get("LOCALAPPDATA")
    packaged = sorted(Path(local).glob("Packages/Claude_*/LocalCache/Roaming")) if local else []
    if packaged:
        return packaged[0] / "Claude"
    return user_config_path("Claude", appauthor=False, roaming=True)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
