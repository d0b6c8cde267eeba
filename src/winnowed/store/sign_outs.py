"""The console's sessions that were ended early, so that a copy of one is worth nothing."""

from datetime import timedelta

from sqlalchemy import select

from winnowed.domain.time import utc_now
from winnowed.store.database import Database
from winnowed.store.schema.access import sign_outs
from winnowed.store.upsert import insert_into


def record(database: Database, tenant: str, session: str, lifetime: timedelta) -> None:
    """Also drops those whose sessions would have run out by now."""
    now = utc_now()
    with database.connect(tenant, write=True) as connection:
        stale = sign_outs.c.tenant == tenant, sign_outs.c.at < now - lifetime
        connection.execute(sign_outs.delete().where(*stale))
        insert = insert_into(connection, sign_outs).on_conflict_do_nothing()
        connection.execute(insert, {"tenant": tenant, "session": session, "at": now})


def has_ended(database: Database, tenant: str, session: str) -> bool:
    query = select(1).where(sign_outs.c.tenant == tenant, sign_outs.c.session == session)
    with database.connect(tenant) as connection:
        return connection.execute(query).first() is not None
