"""Hindsight's server beside Winnowed's: one conversation, one Postgres, 1 and 16 clients.

    python -m benchmarks.server_peer locomo.json HINDSIGHT_ENVIRONMENT

The environment is a virtual one that holds `hindsight-api==1.1.0`. Hindsight runs with no LLM, so
it stores raw turns, and with Winnowed's encoder. It runs twice: as it comes, and with its
cross-encoder turned off.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import psycopg

from benchmarks.datasets import History, read_histories
from benchmarks.servers import new_key, postgres, server, under_load

BANK = "/v1/default/banks/default/memories"
PATIENCE_SECONDS = 600
HINDSIGHT_SETTINGS = {
    "HOST": "127.0.0.1",
    "LLM_PROVIDER": "none",
    "OTEL_TRACES_ENABLED": "false",
    "LOG_LEVEL": "warning",
    "EMBEDDINGS_LOCAL_MODEL": "intfloat/e5-small-v2",
    "EMBEDDINGS_QUERY_PREFIX": "query: ",
    "EMBEDDINGS_PASSAGE_PREFIX": "passage: ",
    "RERANKER_LOCAL_MODEL": "cross-encoder/ms-marco-MiniLM-L6-v2",
}
# Without these, its libraries report usage and fetch a price list.
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}


@contextmanager
def hindsight(environment: Path, url: str, reranker: str) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    own = {"DATABASE_URL": url, "PORT": port, "RERANKER_PROVIDER": reranker}
    settings = {f"HINDSIGHT_API_{name}": v for name, v in (HINDSIGHT_SETTINGS | own).items()}
    with (
        subprocess.Popen(
            [environment / "bin" / "hindsight-api"],
            env=os.environ | QUIET | settings,
            stdout=sys.stderr,
        ) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS) as api,
    ):
        try:
            while not _is_up(api):
                if process.poll() is not None:
                    sys.exit("Hindsight did not start.")
                time.sleep(0.2)
            yield api
        finally:
            process.terminate()


def _is_up(api: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return api.get("/health").is_success
    return False


def fill_hindsight(api: httpx.Client, history: History) -> None:
    for session in history.sessions:
        items = [
            {
                "content": f"{message['name']}: {message['content']}",
                "timestamp": session.at.isoformat(),
                "document_id": message["id"],
            }
            for message in session.messages
        ]
        api.post(BANK, json={"items": items}).raise_for_status()


def fill_winnowed(api: httpx.Client, history: History) -> None:
    for session in history.sessions:
        body = {"messages": session.messages, "session_id": session.id}
        api.post(
            "/v1/operations/extract", json=body | {"at": session.at.isoformat()}
        ).raise_for_status()


def ask_hindsight(api: httpx.Client, question: str) -> list[str]:
    found = api.post(f"{BANK}/recall", json={"query": question}).raise_for_status().json()
    return [result["document_id"] for result in found["results"]]


def ask_winnowed(api: httpx.Client, question: str) -> list[str]:
    hits = api.post("/v1/recall", json={"query": question}).raise_for_status().json()
    return [message_id for hit in hits for message_id in hit["message_ids"]]


def report(
    name: str, ask: Callable[[str], list[str]], history: History, options: argparse.Namespace
) -> None:
    questions = [question.text for question in history.questions]
    if not ask(questions[-1]):
        sys.exit(f"{name} found nothing, so its speed would mean nothing.")
    for clients in options.clients:
        taken, rate = under_load([ask] * clients, questions, options.seconds, options.recalls)
        p50, slowest = np.median(taken), max(taken)
        cells = f"{clients} | {len(taken):,} | {p50:,.1f} | {slowest:,.0f} | {rate:.2f}"
        print(f"| {name} | {cells} |", flush=True)


def compare(url: str, history: History, options: argparse.Namespace) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE hindsight")
    print(f"{sum(len(session.messages) for session in history.sessions)} turns\n")
    print("| Server | Clients | Recalls | p50, ms | Slowest, ms | Recalls a second |")
    print("| --- " * 6 + "|")
    headers = {"X-API-Key": new_key(url)}
    with (
        server(url) as (address, _),
        httpx.Client(base_url=address, headers=headers, timeout=PATIENCE_SECONDS) as api,
    ):
        fill_winnowed(api, history)
        report("Winnowed", partial(ask_winnowed, api), history, options)
    own_database = partial(hindsight, options.environment, f"{url.rpartition('/')[0]}/hindsight")
    with own_database("local") as api:
        fill_hindsight(api, history)
        report("Hindsight", partial(ask_hindsight, api), history, options)
    with own_database("rrf") as api:
        report("Hindsight, no reranker", partial(ask_hindsight, api), history, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path, help="its first conversation is used")
    parser.add_argument("environment", type=Path)
    parser.add_argument("--sessions", type=int, help="only the first few")
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 16])
    parser.add_argument("--seconds", type=float, default=8, help="at least, for each row")
    parser.add_argument("--recalls", type=int, default=16, help="at least, for each row")
    options = parser.parse_args()

    history = next(read_histories(options.file))
    history = replace(history, sessions=history.sessions[: options.sessions])
    with tempfile.TemporaryDirectory() as cluster:
        url = postgres("start", Path(cluster))
        try:
            compare(url, history, options)
        finally:
            postgres("stop", Path(cluster))


if __name__ == "__main__":
    main()
