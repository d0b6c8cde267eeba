"""Run a server, manage its keys and tenants, and move a store."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from winnowed.cli.support import (
    JsonFlag,
    day,
    emit,
    engine_of,
    fields,
    given,
    local,
    open_brain,
    progress,
    say,
    table,
)
from winnowed.domain.access import DEFAULT_MAX_BODY, DEFAULT_RATE, Grant, Quota
from winnowed.domain.limits import MAX_BATCH_MESSAGES
from winnowed.errors import InputError, needs_extra

if TYPE_CHECKING:
    from winnowed.domain.access import ApiKey, AuditEvent, Usage
    from winnowed.store.database import Database

app = typer.Typer()
keys_app = typer.Typer(no_args_is_help=True, help="API keys for the server.")
tenants_app = typer.Typer(no_args_is_help=True, help="Tenants' quotas, usage and audit trails.")
app.add_typer(keys_app, name="keys")
app.add_typer(tenants_app, name="tenants")

Tenant = Annotated[str, typer.Argument(help="The tenant. The embedded SDK uses `default`.")]
Names = list[str] | None


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_host: Annotated[
        Names, typer.Option(envvar="WINNOWED_ALLOW_HOST", help="A name that clients reach it by.")
    ] = None,
    allow_origin: Annotated[
        Names,
        typer.Option(envvar="WINNOWED_ALLOW_ORIGIN", help="A site or extension that may call it."),
    ] = None,
    worker: Annotated[bool, typer.Option(help="Also work queued jobs.")] = True,
) -> None:
    """Serve the HTTP API, MCP and the console."""
    with needs_extra("server", "The server"):
        from winnowed.server.app import create_app
        from winnowed.server.logs import log_as_json
        from winnowed.server.options import ServerOptions
        from winnowed.server.running import Listener

    from winnowed.config import load_settings, waits_when_serving

    hosts, origins = tuple(allow_host or ()), tuple(allow_origin or ())
    options = ServerOptions(host=host, port=port, allowed_hosts=hosts, allowed_origins=origins)
    log_as_json()
    # A server's own zone says nothing of where its users are.
    serving = {"timezone": load_settings().timezone, "wait_for_multilingual": waits_when_serving()}
    with open_brain(context, background=worker, **serving) as brain:
        engine = engine_of(brain, "`serve`")
        # Load the models before the port opens, so that no caller waits for it.
        engine.workspace(brain.scope).load_models()
        listener = Listener(create_app(engine, options), options)
        if worker:
            engine.worker.wake()
        print(f"Serving {engine.resources.database.name} at {listener.url}", flush=True)
        listener.run()


@keys_app.command("create")
def create_key(
    context: typer.Context,
    tenant: Tenant,
    user: Annotated[str | None, typer.Option(help="Reach only this user.")] = None,
    space: Annotated[
        Names, typer.Option(help="Reach this shared space, and no user but --user. Repeatable.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Refuse every write.")] = False,
    label: Annotated[str | None, typer.Option(help="What the key is for.")] = None,
    rate: Annotated[int, typer.Option(help="Requests a minute, on each server.")] = DEFAULT_RATE,
    max_body: Annotated[int, typer.Option(help="Bytes in a request.")] = DEFAULT_MAX_BODY,
    max_batch: Annotated[int, typer.Option(help="Items in a list.")] = MAX_BATCH_MESSAGES,
    as_json: JsonFlag = False,
) -> None:
    """Make a key in a tenant, and the tenant if it is new. The key is shown only now."""
    from winnowed.store import keys

    grant = Grant(
        tenant=tenant,
        user_id=user,
        spaces=tuple(space or ()),
        read_only=read_only,
        rate=rate,
        max_body=max_body,
        max_batch=max_batch,
    )
    with _database(context) as database:
        key, secret = keys.create(database, grant, label)
    if not as_json:
        print(
            f"Made {key.id}. Keep this key; it cannot be shown again.", file=sys.stderr, flush=True
        )
    emit({"id": key.id, "key": secret, "grant": grant}, as_json, lambda _: say(secret))


@keys_app.command("list")
def list_keys(
    context: typer.Context,
    tenant: Annotated[str | None, typer.Argument(help="Unset: every tenant.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List keys, without their secrets."""
    from winnowed.store import keys

    with _database(context) as database:
        emit(keys.listed(database, tenant), as_json, _show_keys)


@keys_app.command("revoke")
def revoke_key(
    context: typer.Context,
    key: Annotated[str, typer.Argument(help="The key's id, or the key itself.")],
    as_json: JsonFlag = False,
) -> None:
    """End a key at once, on every server."""
    from winnowed.store import keys

    with _database(context) as database:
        emit(keys.revoke(database, key), as_json, lambda ended: say(f"Revoked {ended.id}."))


@tenants_app.command()
def quota(
    context: typer.Context,
    tenant: Tenant,
    requests: Annotated[int | None, typer.Option(min=0, max=2**62, help="Calls a month.")] = None,
    size: Annotated[
        int | None, typer.Option("--bytes", min=0, max=2**62, help="Bytes written a month.")
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Drop the present limits.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show or set a tenant's monthly quota."""
    from winnowed.store import keys

    with _database(context) as database:
        present = keys.quota_of(database, tenant)
        kept = Quota() if clear else present
        wanted = Quota(
            kept.requests if requests is None else requests, kept.bytes if size is None else size
        )
        if wanted != present:
            keys.set_quota(database, tenant, wanted)
    limits = {"requests": wanted.requests, "bytes": wanted.bytes}
    shown = [(name, "no limit" if n is None else f"{n:,} a month") for name, n in limits.items()]
    emit(wanted, as_json, lambda _: fields(shown))


@tenants_app.command()
def usage(context: typer.Context, tenant: Tenant, as_json: JsonFlag = False) -> None:
    """A tenant's calls, by day and operation."""
    from winnowed.store import audit

    with _database(context) as database, database.connect(tenant) as connection:
        emit(audit.usage_since(connection, tenant, ""), as_json, _show_usage)


@tenants_app.command("audit")
def audit_trail(
    context: typer.Context,
    tenant: Tenant,
    limit: Annotated[int, typer.Option(min=1, max=10**9)] = 100,
    as_json: JsonFlag = False,
) -> None:
    """A tenant's writes, refused calls and changes of keys, newest first."""
    from winnowed.store import audit

    with _database(context) as database, database.connect(tenant) as connection:
        emit(audit.events(connection, tenant, None, limit), as_json, _show_events)


@app.command()
def migrate(
    source: Annotated[str, typer.Argument(help="A folder or a Postgres URL. It is not changed.")],
    target: Annotated[str, typer.Argument(help="A new folder, or an empty Postgres database.")],
    as_json: JsonFlag = False,
) -> None:
    """Copy a whole store to another database, and verify every row."""
    from winnowed.store.copying import copy_store
    from winnowed.store.sqlite import FILE_NAME

    if "://" not in source and not (Path(source).expanduser() / FILE_NAME).is_file():
        raise InputError(f"There is no store in {source}. Check the path.")
    with _opened(source) as old, _opened(target) as new, progress() as bar:
        task = bar.add_task("Copying", total=None)
        counts = copy_store(old, new, lambda rows: bar.advance(task, rows))
    total = sum(counts.values())
    emit(
        {"rows": total, "tables": counts, "verified": True},
        as_json,
        lambda _: say(f"Copied and verified {total:,} rows in {new.name}."),
    )


@contextmanager
def _opened(store: str | None) -> Iterator["Database"]:
    from winnowed.config import load_settings
    from winnowed.store.opening import open_database

    settings = load_settings(**given(store=store))
    with closing(open_database(settings.store, settings.timeout)) as database:
        yield database


def _database(context: typer.Context) -> AbstractContextManager["Database"]:
    return _opened(context.obj.store)


def _show_keys(found: list["ApiKey"]) -> None:
    rows = (
        (
            key.id,
            key.grant.tenant,
            "any" if key.grant.whole_tenant else key.grant.user_id,
            "any" if key.grant.whole_tenant else ", ".join(key.grant.spaces),
            "revoked" if key.revoked_at else "read" if key.grant.read_only else "read, write",
            key.label,
            day(key.created_at),
        )
        for key in found
    )
    table(("id", "tenant", "user", "spaces", "access", "label", "made"), rows, empty="No keys.")


def _show_usage(counts: list["Usage"]) -> None:
    rows = ((count.day, count.operation, count.requests, count.bytes) for count in counts)
    table(("day", "operation", "requests", "bytes written"), rows, empty="No calls.")


def _show_events(events: list["AuditEvent"]) -> None:
    rows = (
        (
            f"{local(e.at):%Y-%m-%d %H:%M:%S}",
            e.key_id,
            e.user_id,
            e.operation,
            e.record_id,
            e.outcome,
        )
        for e in events
    )
    table(("time", "key", "user", "operation", "id", "outcome"), rows, empty="No events.")
