"""The options that come before the verb."""

import importlib
import pkgutil
from typing import Annotated

import typer

import winnowed.cli
from winnowed.cli.support import StoreChoice
from winnowed.domain.scope import DEFAULT_TENANT, DEFAULT_USER


def build() -> typer.Typer:
    # Plain help starts several times faster than rich help.
    root = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    root.callback()(_choose_target)
    for module in pkgutil.iter_modules(winnowed.cli.__path__):
        if commands := getattr(importlib.import_module(f"winnowed.cli.{module.name}"), "app", None):
            root.add_typer(commands)
    return root


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("winnowed"))
        raise typer.Exit


def _choose_target(
    context: typer.Context,
    store: Annotated[
        str | None,
        typer.Option(help="A folder, Postgres URL or server URL. Default: $WINNOWED_STORE."),
    ] = None,
    user: Annotated[str, typer.Option(envvar="WINNOWED_USER", help="Whose memory.")] = DEFAULT_USER,
    agent: Annotated[
        str | None, typer.Option(envvar="WINNOWED_AGENT", help="Act as this agent.")
    ] = None,
    project: Annotated[
        str | None, typer.Option(envvar="WINNOWED_PROJECT", help="Work in this project.")
    ] = None,
    space: Annotated[str | None, typer.Option(help="Work in this shared space.")] = None,
    tenant: Annotated[
        str, typer.Option(envvar="WINNOWED_TENANT", help="The tenant, in a server's database.")
    ] = DEFAULT_TENANT,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Long-term memory for AI agents. Try `winnowed demo`."""
    context.obj = StoreChoice(store, tenant, user, agent, project, space)
