"""Kill writers and upgrades from format 1 with SIGKILL, on each database, and look for losses.

python -m benchmarks.kills [--kills 1000] [--postgres URL]
"""

import argparse
import random
import secrets
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path

from sqlalchemy import make_url

from benchmarks import killed_upgrades, killed_writers

KILLS_IN_A_STORE = 175
"""Writers then get a new one, since a task takes longer as the notes' history grows."""


class Sqlite:
    name = "SQLite"

    def empty(self, folder):
        return nullcontext(str(folder / "brain"))

    def format_1(self, archive, folder):
        return nullcontext(lambda: nullcontext(killed_upgrades.unpack(archive, folder / "brain")))


class Postgres:
    name = "Postgres"

    def __init__(self, url):
        self._url = url

    def empty(self, folder):
        return self._database()

    @contextmanager
    def format_1(self, archive, folder):
        with self._database() as template:
            source = killed_upgrades.unpack(archive, folder / "brain")
            killed_upgrades.load_into_postgres(source, template)
            yield partial(self._database, f"TEMPLATE {make_url(template).database}")

    @contextmanager
    def _database(self, options=""):
        name = f"winnowed_kills_{secrets.token_hex(6)}"
        self._administer(f"CREATE DATABASE {name} {options}")
        try:
            yield make_url(self._url).set(database=name).render_as_string(hide_password=False)
        finally:
            self._administer(f"DROP DATABASE {name} WITH (FORCE)")

    def _administer(self, statement):
        import psycopg

        with psycopg.connect(self._url, autocommit=True) as connection:
            connection.execute(statement)


@contextmanager
def new_folder():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def shares(total, count):
    """At most `count` whole parts, as even as can be, and none empty."""
    return [part for each in range(count) if (part := (total + each) // count)]


def kill_writers(database, kills, processes, chance):
    for part in shares(kills, -(-kills // KILLS_IN_A_STORE)):
        with new_folder() as folder, database.empty(folder) as store:
            yield killed_writers.run(store, folder, part, processes, chance)


def kill_upgrades(database, kills, chance):
    archives = killed_upgrades.ARCHIVES
    for archive, part in zip(archives, shares(kills, len(archives)), strict=False):
        with new_folder() as folder, database.format_1(archive, folder) as fresh_copy:
            yield killed_upgrades.run(fresh_copy, part, chance)


def report(title, checked_what, rounds):
    """Returns how many kills and faults there were."""
    began, fell, faults, checked = time.monotonic(), Counter(), [], 0
    for where, found, count in rounds:
        fell, faults, checked = fell + where, faults + found, checked + count
    places = ", ".join(f"{place} {count}" for place, count in fell.most_common())
    print(
        f"{title}: {fell.total()} kills in {time.monotonic() - began:.0f} s ({places}). "
        f"{checked} {checked_what}, {len(faults)} faults.",
        *faults,
        sep="\n  ",
        flush=True,
    )
    return Counter(kills=fell.total(), faults=len(faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="in all")
    parser.add_argument("--upgrading", type=float, default=0.3, help="their share in upgrades")
    parser.add_argument("--processes", type=int, default=4, help="writers at a time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--postgres", help="a server on which to make databases for half the kills")
    given = parser.parse_args()
    databases = [Sqlite(), *([Postgres(given.postgres)] if given.postgres else [])]
    for module in (killed_writers, killed_upgrades):
        with new_folder() as folder:
            module.warm_up(folder)
    chance, total = random.Random(given.seed), Counter()
    for database, kills in zip(databases, shares(given.kills, len(databases)), strict=False):
        upgrading = round(kills * given.upgrading)
        writers = kill_writers(database, kills - upgrading, given.processes, chance)
        total += report(f"{database.name}, writers", "tasks acknowledged", writers)
        upgrades = kill_upgrades(database, upgrading, chance)
        total += report(f"{database.name}, upgrades", "stores compared", upgrades)
    print(f"{total['kills']} kills, {total['faults']} faults.")
    raise SystemExit(bool(total["faults"]))


if __name__ == "__main__":
    main()
