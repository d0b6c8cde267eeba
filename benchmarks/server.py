"""Remote recall on Postgres: latency warm and cold, the rate with 16 clients, and sizes.

    python -m benchmarks.server FOLDER locomo.json longmemeval-s.jsonl.xz

One user's messages go through the whole pipeline once. Their rows, vectors included, are then
copied inside Postgres to fill the other users. FOLDER keeps all of it for the next run.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psycopg

from benchmarks.datasets import Session, read_histories
from benchmarks.servers import new_key, postgres, server, under_load
from winnowed import Brain
from winnowed.store.copying import copy_store
from winnowed.store.opening import open_database
from winnowed.store.schema import user_tables

MODEL_USER = "large0"
LARGE_USERS = 10
CLIENTS = 16


def sessions_in(paths: Sequence[Path]) -> Iterator[tuple[str, Session]]:
    for path in paths:
        for history in read_histories(path):
            yield from ((f"{history.id}/{session.id}", session) for session in history.sessions)


def ingest(folder: Path, paths: Sequence[Path], messages: int) -> None:
    with Brain(folder, user_id=MODEL_USER) as brain:
        sessions = sessions_in(paths)
        while (missing := messages - brain.stats().messages) > 0:
            name, session = next(sessions)
            brain.extract(session.messages[:missing], session_id=name, at=session.at)


def multiply(folder: Path, url: str, users: int, rows: int) -> None:
    """Ten users get all of the model user's rows, and the rest a run of its entries."""
    with closing(open_database(str(folder), 60)) as one, closing(open_database(url, 60)) as other:
        copy_store(one, other)
    with psycopg.connect(url, autocommit=True) as connection:
        [(whole,)] = connection.execute("SELECT count(*) FROM entries")
        small = users - LARGE_USERS
        each = min(whole, max(1, -(-(rows - LARGE_USERS * whole) // small)))
        for table in user_tables():
            rest = ", ".join(f'"{column.name}"' for column in table.c[2:])
            copy = (
                f"INSERT INTO {table.name} (tenant, user_id, {rest}) SELECT tenant, %s, {rest} "
                f"FROM {table.name} WHERE tenant = 'default' AND user_id = '{MODEL_USER}' "
                f"ORDER BY {', '.join(f'{table.name}.{c.name}' for c in table.primary_key)} "
                "OFFSET %s LIMIT %s"
            )
            copies = [(f"large{n}", 0, None) for n in range(1, LARGE_USERS)]
            if table.name == "scopes":
                copies += [(f"small{n}", 0, None) for n in range(small)]
            if table.name == "entries":
                copies += [(f"small{n}", n * each % (whole - each + 1), each) for n in range(small)]
            connection.cursor().executemany(copy, copies)
        connection.execute("VACUUM ANALYZE")
        connection.execute("CHECKPOINT")


def sizes(url: str) -> dict[str, int]:
    """Bytes for each message are those of the model user's share of every table and index."""
    with psycopg.connect(url) as connection:

        def count(query: str) -> int:
            return int(connection.execute(query).fetchall()[0][0])

        own = f"count(*) FILTER (WHERE user_id = '{MODEL_USER}')"
        on_disk = sum(
            count(f"SELECT pg_total_relation_size('{t}') * {own} / greatest(count(*), 1) FROM {t}")
            for t in (table.name for table in user_tables())
        )
        messages = count(f"SELECT {own} FROM messages")
        return {
            "users": count("SELECT count(*) FROM scopes"),
            "entries": count("SELECT count(*) FROM entries"),
            "messages in the scope": messages,
            "entries in the scope": count(f"SELECT {own} FROM entries"),
            "bytes on disk a message": on_disk // messages,
        }


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def latency(brains: Sequence[Brain], questions: Sequence[str], pid: int) -> dict[str, float]:
    for brain in brains:
        brain.recall(questions[-1])
    taken, spent = [], processor_seconds(pid)
    for brain, question in zip(cycle(brains), questions):
        started = time.perf_counter()
        brain.recall(question)
        taken.append((time.perf_counter() - started) * 1000)
    report = {f"p{share} ms": float(np.percentile(taken, share)) for share in (50, 99)}
    report["server CPU ms"] = (processor_seconds(pid) - spent) * 1000 / len(taken)
    return {name: round(value, 1) for name, value in report.items()}


def rate(
    opened: Callable[[], Brain], questions: Sequence[str], clients: int, seconds: float
) -> float:
    """Recalls a second."""
    brains = [opened() for _ in range(clients)]
    brains[0].recall("warm")
    _, a_second = under_load([brain.recall for brain in brains], questions, seconds)
    for brain in brains:
        brain.close()
    return round(a_second, 1)


def resident_bytes(pid: int) -> int:
    fields = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(fields["VmRSS"].split()[0]) * 1024


def measure(folder: Path, url: str, questions: list[str], seconds: float) -> dict[str, object]:
    report: dict[str, object] = {**sizes(url)}
    key = new_key(url)
    with server(url) as (address, pid), Brain(address, api_key=key, user_id=MODEL_USER) as brain:
        report["warm"] = latency([brain], questions, pid)
        report["server, 16 clients, recalls a second"] = rate(
            lambda: Brain(address, api_key=key, user_id=MODEL_USER), questions, CLIENTS, seconds
        )
        before = resident_bytes(pid)
        for number in range(1, LARGE_USERS):
            brain.scoped(user_id=f"large{number}").recall("warm")
        report["server MB"] = before // 10**6
        report["server kB for each warm scope"] = (
            (resident_bytes(pid) - before) // (LARGE_USERS - 1) // 10**3
        )
    # With room for one index, a server that is asked about users in turn loads one every time.
    with server(url, index_entries=1) as (address, pid), Brain(address, api_key=key) as brain:
        in_turn = [brain.scoped(user_id=f"large{number}") for number in range(LARGE_USERS)]
        report["cold"] = latency(in_turn, questions[: len(questions) // 4], pid)
    for name, store in (("Postgres", url), ("SQLite", str(folder))):
        with Brain(store, user_id=MODEL_USER) as embedded:
            report[f"embedded on {name}, recalls a second, by threads"] = {
                threads: rate(embedded.scoped, questions, threads, seconds / 2)
                for threads in (1, 2, CLIENTS)
            }
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("data", type=Path, nargs="+", help="the questions are the first file's")
    parser.add_argument("--messages", type=int, default=10_000, help="in the scope that is asked")
    parser.add_argument("--users", type=int, default=1_000)
    parser.add_argument("--rows", type=int, default=1_000_000, help="search entries, in all")
    parser.add_argument("--questions", type=int, default=800)
    parser.add_argument("--seconds", type=float, default=10, help="for each rate")
    options = parser.parse_args()

    sqlite, cluster = options.folder / "sqlite", options.folder / "postgres"
    options.folder.mkdir(parents=True, exist_ok=True)
    url = postgres("start", cluster)
    try:
        if not (seeded := cluster / "seeded").exists():
            ingest(sqlite, options.data, options.messages)
            started = time.perf_counter()
            multiply(sqlite, url, options.users, options.rows)
            print(f"Seeded in {time.perf_counter() - started:.0f} s.", file=sys.stderr)
            seeded.touch()
        asked = [q.text for history in read_histories(options.data[0]) for q in history.questions]
        questions = list(islice(cycle(asked), options.questions))
        print(json.dumps(measure(sqlite, url, questions, options.seconds), indent=2))
    finally:
        postgres("stop", cluster)


if __name__ == "__main__":
    main()
