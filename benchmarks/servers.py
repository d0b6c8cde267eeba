"""Real server, worker and Postgres processes on loopback, for the benchmarks that need them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

from winnowed.domain.access import Grant
from winnowed.store import keys
from winnowed.store.opening import open_database

POSTGRES_SCRIPT = Path(__file__).parents[1] / "scripts" / "postgres"


def postgres(action: str, folder: Path) -> str:
    done = subprocess.run([POSTGRES_SCRIPT, action, folder], check=True, stdout=subprocess.PIPE)
    return done.stdout.decode().strip()


def new_key(store: str) -> str:
    with closing(open_database(store, 60)) as database:
        return keys.create(database, Grant(tenant="default", rate=10**9))[1]


@contextmanager
def command(
    store: str, *arguments: str, log: IO[str] | None = None, **settings: object
) -> Iterator[subprocess.Popen[str]]:
    """`winnowed ARGUMENTS` for the length of the block."""
    variables = {f"WINNOWED_{name.upper()}": str(value) for name, value in settings.items()}
    with subprocess.Popen(
        [sys.executable, "-m", "winnowed", *arguments],
        env=os.environ | variables | {"WINNOWED_STORE": store},
        stdout=subprocess.PIPE,
        stderr=log or subprocess.DEVNULL,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def server(store: str, *options: str, **settings: Any) -> Iterator[tuple[str, int]]:
    """A server's URL and process id."""
    with command(store, "serve", "--port", "0", *options, **settings) as process:
        assert process.stdout is not None
        if not (announced := process.stdout.readline()):
            sys.exit("The server did not start. Run `winnowed serve` on this store to see why.")
        yield announced.split()[-1], process.pid


def under_load(
    clients: Sequence[Callable[[str], object]],
    questions: Sequence[str],
    seconds: float,
    at_least: int = 0,
) -> tuple[list[float], float]:
    """Each client asks again once answered. Returns each call's ms, and the calls a second."""
    numbers, started = count(), time.perf_counter()

    def keep_asking(ask: Callable[[str], object]) -> list[float]:
        taken = []
        while (number := next(numbers)) < at_least or time.perf_counter() - started < seconds:
            asked = time.perf_counter()
            ask(questions[number % len(questions)])
            taken.append((time.perf_counter() - asked) * 1000)
        return taken

    with ThreadPoolExecutor(len(clients)) as pool:
        every = [each for taken in pool.map(keep_asking, clients) for each in taken]
    return every, len(every) / (time.perf_counter() - started)
