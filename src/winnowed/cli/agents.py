"""Memory for the agents that people already use."""

import os
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from winnowed.cli.support import JsonFlag, StoreChoice, emit, say
from winnowed.domain.scope import DEFAULT_TENANT, DEFAULT_USER
from winnowed.errors import ConfigError, InputError, needs_extra

if TYPE_CHECKING:
    from winnowed.mcp.access import Access

app = typer.Typer()

ClientName = Annotated[
    Literal["claude-code", "claude-desktop", "cursor", "codex"], typer.Argument(metavar="CLIENT")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and make none.")]
MIN_KEY_CHARS = 16


@app.command()
def mcp(
    context: typer.Context,
    allow: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, file_okay=False, help="A folder whose files may be ingested. Repeatable."
        ),
    ] = None,
    workdir: Annotated[
        Path | None, typer.Option(help="Work in the project that this folder belongs to.")
    ] = None,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="Let tools name the user's other projects.")
    ] = False,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse all changes.")] = False,
    http: Annotated[
        bool, typer.Option("--http", help="Serve on loopback, behind $WINNOWED_MCP_KEY.")
    ] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port for --http.")] = 8766,
) -> None:
    """Serve the memory tools to an MCP client, on stdio or HTTP."""
    from winnowed.integrations.opener import Opener
    from winnowed.mcp.access import Access
    from winnowed.mcp.stdio import serve_stdio
    from winnowed.transfer.projects import project_of

    target: StoreChoice = context.obj
    # An editor with no folder open passes a name that does not exist.
    here = workdir if workdir and workdir.is_dir() else None
    folders = tuple(path.resolve() for path in allow or ([] if http else _readable(here)))
    opener = Opener(
        target.store,
        tenant=target.tenant,
        user_id=target.user,
        agent_id=target.agent,
        project=target.project or (here and project_of(here)),
        **({"share_personal": True} if here else {}),
    )

    def access() -> Access:
        brain = target.within(opener())
        return Access(brain, not read_only, folders, may_fetch=True, all_projects=all_projects)

    with closing(opener), needs_extra("mcp", "The MCP server"):
        if http:
            opener.warm_up()
            _serve_http(access, port)
        else:
            serve_stdio(access, opener.warm_up)


def _readable(workdir: Path | None) -> list[Path]:
    """The working folder, unless it is so wide that the client cannot have meant it."""
    folder = (workdir or Path.cwd()).resolve()
    too_wide = Path.home().resolve().is_relative_to(folder)
    return [] if too_wide else [folder]


def _serve_http(access: Callable[[], "Access"], port: int) -> None:
    import secrets

    import uvicorn

    from winnowed.mcp.http import standalone_app

    given = os.environ.get("WINNOWED_MCP_KEY")
    if given and len(given) < MIN_KEY_CHARS:
        raise ConfigError(f"WINNOWED_MCP_KEY is easy to guess. Use {MIN_KEY_CHARS} characters.")
    key = given or secrets.token_urlsafe(24)
    print(f"Serving http://127.0.0.1:{port}/mcp", file=sys.stderr)
    if not given:
        print(f"Authorization: Bearer {key}", file=sys.stderr)
    uvicorn.run(standalone_app(access, key), host="127.0.0.1", port=port, log_level="warning")


@app.command()
def connect(
    context: typer.Context, client: ClientName, dry_run: DryRun = False, as_json: JsonFlag = False
) -> None:
    """Give memory to claude-code, claude-desktop, cursor or codex."""
    from importlib.util import find_spec

    with needs_extra("mcp", "Connecting an agent"):
        if find_spec("mcp") is None:
            raise ModuleNotFoundError(name="mcp")
    _edit(client, _options(context.obj), dry_run, as_json)
    copied = {"STORE", "USER", "AGENT", "PROJECT", "TENANT"}
    ours = (name for name in sorted(os.environ) if name.startswith("WINNOWED_"))
    if left := [name for name in ours if name.removeprefix("WINNOWED_") not in copied]:
        note = f"{client} may not inherit {', '.join(left)}. Put settings in the settings file."
        print(note, file=sys.stderr)


@app.command()
def disconnect(client: ClientName, dry_run: DryRun = False, as_json: JsonFlag = False) -> None:
    """Remove what `connect` added. The memories stay."""
    _edit(client, None, dry_run, as_json)


def _options(target: StoreChoice) -> dict[str, str]:
    """The options that select this store and scope from any folder, in any environment."""
    from urllib.parse import urlsplit

    store = target.store or os.environ.get("WINNOWED_STORE")
    if store and "://" not in store:
        store = str(Path(store).expanduser().absolute())
    elif store and (urlsplit(store).password or "password=" in store):
        from winnowed.config import config_path

        raise InputError(
            "The store's URL holds a password, which every process list would show. "
            f"Set `store` in {config_path()} instead, and connect without --store."
        )
    options = {
        "store": store,
        "user": None if target.user == DEFAULT_USER else target.user,
        "tenant": None if target.tenant == DEFAULT_TENANT else target.tenant,
        "agent": target.agent,
        "project": target.project,
        "space": target.space,
    }
    return {name: value for name, value in options.items() if value}


def _edit(client: str, options: dict[str, str] | None, dry_run: bool, as_json: bool) -> None:
    from winnowed.integrations.connect import Client, apply_edit, plan

    edits = [edit for edit in plan(Client(client), options) if edit.changed]
    if not dry_run:
        for edit in edits:
            apply_edit(edit)

    def show(_: object) -> None:
        for edit in edits:
            say(edit.diff if dry_run else f"Changed {edit.path}")
        if not edits:
            say(f"{client} is already {'disconnected' if options is None else 'connected'}.")
        else:
            say("Nothing was written." if dry_run else f"Restart {client} to finish.")
            if client == "codex" and options is not None and not dry_run:
                say("Codex runs a hook only once you have trusted it: type /hooks there.")

    files = [{"path": str(edit.path), "diff": edit.diff} for edit in edits]
    emit({"client": client, "dry_run": dry_run, "files": files}, as_json, show)
