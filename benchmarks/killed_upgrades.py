"""Kill the upgrade of a format-1 store, and check that it ends as one that nobody killed does."""

import itertools
import multiprocessing
import os
import re
import shutil
import sqlite3
import time
import zipfile
from collections import Counter
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Boolean, inspect, select

from winnowed import Brain
from winnowed.store import encoders, migrations, policies
from winnowed.store.opening import open_database
from winnowed.store.schema import whole_schema
from winnowed.upkeep.upgrading import steps

TESTS = Path(__file__).parents[1] / "tests"
ARCHIVES = (TESTS / "formats/format-1/store.zip", TESTS / "upgrade/store.zip")
"""Both were made by 0.1.0."""
PHASES = ("schema migration", "describing", "converting", "encoder switch", "finished")
AIMS = (
    ("schema migration", 1.0),
    ("schema migration", 1.0),
    ("describing", 1.0),
    ("converting", 0.6),
    ("converting", 0.4),
    ("encoder switch", 1.0),
)
"""The kills for one store: each within this share of the time that its phase takes unkilled."""
COUNTING_WRITES = ("revision", "trail")
RECORD_ID = re.compile(r"\b([a-z]{3})_[0-9a-f]{18}\b")


def upgrade(store, tell=lambda phase: None):
    open_database(store, 60).close()
    tell("describing")
    with Brain(store, background=False, threads=1) as brain:
        brain.upgrade()
    tell("finished")


def upgrade_telling(store, pipe):
    """For a child. It names each phase as that begins, and a phase includes its commit."""

    def tell(phase):
        os.write(pipe, f"{phase}\n".encode())

    def announce(module, name, phase):
        real = getattr(module, name)
        setattr(module, name, lambda *given, **named: tell(phase) or real(*given, **named))

    def convert(*given, real=steps.convert, **named):
        tell("converting")
        yield from real(*given, **named)
        tell("finished")

    announce(migrations, "run_migrations", "schema migration")
    announce(encoders, "switch", "encoder switch")
    steps.convert = convert
    upgrade(store, tell)


@contextmanager
def upgrader(store):
    """A child that upgrades the store, and the phases that it enters."""
    reading, writing = os.pipe()
    child = multiprocessing.get_context("fork").Process(
        target=upgrade_telling, args=(store, writing)
    )
    child.start()
    os.close(writing)
    try:
        with os.fdopen(reading) as lines:
            yield child, map(str.strip, lines)
        child.join()
        if child.exitcode > 0:
            raise RuntimeError("An upgrade failed by itself.")
    finally:
        child.kill()
        child.join()
        child.close()


def time_phases(store):
    with upgrader(store) as (_, phases):
        began = [(phase, time.monotonic()) for phase in phases]
    return {phase: end - start for (phase, start), (_, end) in itertools.pairwise(began)}


def kill_in(store, aim, seconds):
    """Returns the phase in which the kill really fell."""
    with upgrader(store) as (child, phases):
        reached = next((each for each in phases if PHASES.index(each) >= PHASES.index(aim)), None)
        time.sleep(seconds)
        child.kill()
        return [reached, *phases][-1]


def records(store, since):
    """Every row, apart from the ids and times that the upgrade makes up."""

    def new_id(found):
        is_new = int(found[0][4:17], 16) >= since.timestamp() * 1e6
        return f"{found[1]}_new" if is_new else found[0]

    def plain(value):
        if isinstance(value, datetime) and value >= since:
            return "now"
        return RECORD_ID.sub(new_id, value) if isinstance(value, str) else value

    with closing(open_database(store, 60)) as database, database.connect() as connection:
        return Counter(
            (table.name, repr([plain(v) for k, v in row.items() if k not in COUNTING_WRITES]))
            for table in whole_schema().sorted_tables
            for row in connection.execute(select(table)).mappings()
        )


def faults_of(store, expected, since):
    with Brain(store, background=False, threads=1) as brain:
        faults = [] if brain.upgrade().finished else ["the upgrade does not finish"]
        faults += [f"doctor: {fault.message}" for fault in brain.doctor(repair=False).faults]
    found = records(store, since)
    for how, rows in (("lost", expected - found), ("gained", found - expected)):
        faults += [f"{table} {how} {row[:200]}" for table, row in rows]
    return faults


def unpack(archive, folder):
    shutil.rmtree(folder, ignore_errors=True)
    with zipfile.ZipFile(archive) as zipped:
        zipped.extractall(folder)
    return str(folder)


def load_into_postgres(folder, url):
    """The first schema, with its row-level security, and the rows of a format-1 SQLite store."""
    from winnowed.store.postgres import PostgresDatabase

    with (
        closing(sqlite3.connect(Path(folder, "winnowed.db"))) as source,
        closing(PostgresDatabase(url, 60)) as database,
        database.connect(write=True) as target,
    ):
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(config, "0001")
        target.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector")
        schema = inspect(target)
        for table in set(schema.get_table_names()) - {migrations.version_table.name}:
            columns = schema.get_columns(table)
            names = ", ".join(f'"{each["name"]}"' for each in columns)
            slots = ", ".join(
                "%s::int::bool" if isinstance(each["type"], Boolean) else "%s" for each in columns
            )
            if rows := source.execute(f"SELECT {names} FROM {table}").fetchall():
                target.exec_driver_sql(f"INSERT INTO {table} ({names}) VALUES ({slots})", rows)
        for statement in policies.missing_protection(target):
            if "SET STATISTICS" not in statement:  # Some of those columns come later.
                target.exec_driver_sql(statement)


def warm_up(folder):
    upgrade(unpack(ARCHIVES[0], folder / "brain"))


def run(fresh_copy, kills, chance):
    """Where the kills fell, the faults, and how many stores were checked.

    `fresh_copy` gives a format-1 store for a block. A kill after the upgrade's end is not counted.
    """
    since, fell, faults, stores = datetime.now(UTC), Counter(), [], 0
    with fresh_copy() as store:
        seconds, expected = time_phases(store), records(store, since)
    while fell.total() < kills:
        with fresh_copy() as store:
            for aim, share in AIMS[: kills - fell.total()]:
                phase = kill_in(store, aim, chance.uniform(0, share * seconds[aim]))
                if phase == "finished":
                    break
                fell[phase] += 1
            faults += faults_of(store, expected, since)
        stores += 1
    return fell, faults, stores
