"""One schema for SQLite and Postgres. Each module here holds the tables of one area."""

import importlib
import pkgutil

from sqlalchemy import MetaData, Table

from winnowed.store.schema.base import metadata


def whole_schema() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    # Set only here, since to name Postgres's option imports its dialect, which delays every start.
    for index in (index for table in metadata.tables.values() for index in table.indexes):
        if (where := index.dialect_options["sqlite"]["where"]) is not None:
            index.dialect_options["postgresql"]["where"] = where
    return metadata


def user_tables() -> list[Table]:
    """Every table that holds a user's data."""
    return [
        table
        for table in whole_schema().sorted_tables
        if [column.name for column in table.primary_key][:2] == ["tenant", "user_id"]
    ]
