"""Row-level security on Postgres: a transaction reaches one tenant's rows, whatever it asks for."""

from collections.abc import Iterator

from sqlalchemy import JSON, Connection, LargeBinary, Table, Text, text

from winnowed.store.schema import whole_schema
from winnowed.store.schema.base import Key

TENANT_SETTING = "winnowed.tenant"
EVERY_TENANT_SETTING = "winnowed.every_tenant"
TENANT_ROLE = "winnowed_tenant"
"""A superuser ignores policies, so its transactions for a tenant take this role, which cannot."""

POLICY = "one_tenant"
# Each subquery runs once a statement. With neither setting, no row passes.
_RULE = (
    f"tenant = (SELECT current_setting('{TENANT_SETTING}', true)) "
    f"OR (SELECT current_setting('{EVERY_TENANT_SETTING}', true) = 'on')"
)
_KEYS_OF_WORDS = {
    "entity_aliases": ("key",),
    "memories": ("subject", "attribute"),
    "note_folders": ("path",),
    "payloads": ("namespace", "key"),
    "relations": ("predicate",),
}
_BYPASSES = text("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
_PROTECTION = text(
    """
    SELECT relname,
        relrowsecurity AND relforcerowsecurity
            AND EXISTS (SELECT FROM pg_policy WHERE polrelid = pg_class.oid AND polname = :policy),
        coalesce(has_table_privilege(to_regrole(:role), pg_class.oid, 'DELETE'), false)
    FROM pg_class
    WHERE relkind = 'r' AND relname = ANY (:tables) AND pg_table_is_visible(oid)
    """
)
# Roles belong to the cluster, so the lock on this database does not keep out a second creator.
_CREATE_ROLE = f"""
    DO $$ BEGIN
        CREATE ROLE {TENANT_ROLE} NOLOGIN;
    EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL;
    END $$
"""


def bypasses_policies(connection: Connection) -> bool:
    return bool(connection.execute(_BYPASSES).scalar_one())


def missing_protection(connection: Connection) -> list[str]:
    """The statements that would put every table with a tenant column under the policy."""
    tables = whole_schema().tables
    parameters = {"policy": POLICY, "role": TENANT_ROLE, "tables": list(tables)}
    found = connection.execute(_PROTECTION, parameters).all()
    statements = [
        statement
        for name, protected, _ in found
        if "tenant" in tables[name].c and not protected
        for statement in _protect(tables[name])
    ]
    ungranted = [f'"{name}"' for name, _, granted in found if not granted]
    if ungranted and bypasses_policies(connection):
        statements += _grant(connection, ungranted)
    return statements


def _protect(table: Table) -> Iterator[str]:
    name = f'"{table.name}"'
    # FORCE binds the table's owner too.
    yield f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"
    yield f"DROP POLICY IF EXISTS {POLICY} ON {name}"
    yield f"CREATE POLICY {POLICY} ON {name} USING ({_RULE})"
    for column in table.c:
        # The planner's statistics keep samples of a column, which would outlive `forget`.
        content = isinstance(column.type, Text | JSON | LargeBinary) and column.type is not Key
        if content or column.name in _KEYS_OF_WORDS.get(table.name, ()):
            yield f'ALTER TABLE {name} ALTER COLUMN "{column.name}" SET STATISTICS 0'


def _grant(connection: Connection, tables: list[str]) -> Iterator[str]:
    exists, schema = connection.execute(
        text("SELECT to_regrole(:role) IS NOT NULL, quote_ident(current_schema())"),
        {"role": TENANT_ROLE},
    ).one()
    if not exists:
        yield _CREATE_ROLE
    yield f"GRANT USAGE ON SCHEMA {schema} TO {TENANT_ROLE}"
    yield f"GRANT SELECT, INSERT, UPDATE, DELETE ON {', '.join(tables)} TO {TENANT_ROLE}"
