"""How long each view of the console takes to show its data, on a large brain.

    python -m benchmarks.console [--size 100000] [--store FOLDER]

A store that is given is seeded once and kept. It needs Linux, and Chromium on the PATH.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import groupby
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks import lives
from benchmarks.consolidation import seed_memories
from benchmarks.recall_scale import NOISE, workspace_of
from tests.console.browsing import VISIT, launch
from tests.console.story import tell_story
from winnowed import Brain
from winnowed.domain.attributes import ATTRIBUTES
from winnowed.domain.findings import Span
from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.domain.messages import Message
from winnowed.domain.reports import Fate
from winnowed.domain.reviews import Review
from winnowed.indexing.searchable import index_memories
from winnowed.store import decisions, memories, reviews
from winnowed.store.schema import core
from winnowed.store.schema.episodes import episodes
from winnowed.store.schema.memories import memories as memory_table
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.write.extraction import describe

ENCODED = 1_000
ROUNDS = 7
LESSONS = 50
"""The same at every size, so that listing them is the same job."""
CHORE = "Thanks, that worked!"


def seed(brain: Brain, size: int) -> None:
    """Memories with noisy copies of real vectors, and the conversations that they came from."""
    workspace, statements = workspace_of(brain), lives.crowd(random.Random(1), size)
    encodings = workspace.encoder.encode([each.text for each in statements[:ENCODED]])
    seed_memories(workspace, statements, _noisy_copies([each.pool() for each in encodings], size))
    seeded = list(brain.memories())
    read = describe(workspace, [each.text for each in seeded[:ENCODED]], lives.START)
    topics = _noisy_copies([candidate.topic for candidate, _ in read], size)
    tell_story(brain)
    with workspace.write() as tx:
        index_memories(
            tx, seeded, {}, {m.id: topic for m, topic in zip(seeded, topics, strict=True)}
        )
        episode = tx.rows(tx.select(episodes).limit(1))[0]._asdict()
        for session_id, group in groupby(seeded, lambda memory: memory.session_id):
            said = list(group)
            times = {"started_at": said[0].said_at, "ended_at": said[-1].said_at}
            tx.insert(core.sessions, [{"id": session_id, "message_count": len(said), **times}])
            tx.insert(episodes, [episode | times | {"id": new_id("epi"), "session_id": session_id}])
            _add_evidence(tx, said)
        _add_attributes(tx, seeded)
        pairs = zip(seeded[::100], seeded[1::100], strict=False)
        reviews.insert(tx, (_review(old, new) for old, new in pairs))
    for text, files in map(lesson, range(LESSONS)):
        brain.learn(text, files=files)
    brain.drift(now=lives.START + timedelta(days=300))


def _noisy_copies(real: list[np.ndarray], size: int) -> np.ndarray:
    vectors = np.resize(np.stack(real), (size, len(real[0])))
    vectors += np.random.default_rng(0).standard_normal(vectors.shape, np.float32) * NOISE
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def lesson(number: int) -> tuple[str, list[str]]:
    """What an agent found out, and the files that it is about."""
    file = f"src/worker{number}.py"
    return f"The tests of {file} hang unless QUEUE_{number}_URL is set first.", [file]


def _add_attributes(tx: Transaction, seeded: list[Memory]) -> None:
    """Spread the memories over the attributes, and make one in twenty an open task."""
    for start, attribute in enumerate(ATTRIBUTES):
        ids = [memory.id for memory in seeded[start :: len(ATTRIBUTES)]]
        # Every allergy is in every context block, and nobody has a hundred.
        ids = ids[:3] if attribute == "allergy" else ids
        tx.update(memory_table, memory_table.c.id.in_(ids), attribute=attribute)
    for chunk in in_chunks(memory.id for memory in seeded[::20]):
        tx.update(memory_table, memory_table.c.id.in_(chunk), form="task")


def _add_evidence(tx: Transaction, said: list[Memory]) -> None:
    """For each memory, a message, the decision to keep it, and one to drop a pleasantry."""
    rows, fates, cited = [], [], []
    for position, memory in enumerate(said):
        key, at, session = new_id("msg"), memory.said_at, str(memory.session_id)
        message = Message(
            key=key,
            id=key,
            session_id=session,
            position=position,
            role="user",
            text=f"{memory.text} {CHORE}",
            at=at,
        )
        plain = {name: getattr(message, name) for name in Message.__slots__}
        rows.append(plain | {"digest": key, "utc_offset": 0})
        cited.append((memory.id, Span(message, 0, len(memory.text)).as_source()))
        where = {"at": at, "session_id": session, "message_key": key}
        dropped = Fate(
            id=new_id("dec"), text=CHORE, stage="gate", outcome="rejected", reason="thanks", **where
        )
        kept = {"text": memory.text, "stage": "reconcile", "outcome": "new", "reason": "new"}
        fates += [dropped, replace(dropped, id=new_id("dec"), memory_id=memory.id, **kept)]
    tx.insert(core.messages, rows)
    decisions.record(tx, fates)
    memories.add_sources(tx, cited)


def _review(old: Memory, new: Memory) -> Review:
    return Review(
        id=new_id("rev"), old=old, new=new, reason="seeded", score=0.5, created_at=new.said_at
    )


def addresses(brain: Brain) -> dict[str, str]:
    (oldest,), (busiest,) = brain.memories(limit=1), brain.entities(limit=1)
    return {
        "Profile": "/profile",
        "Memories": "/memories",
        "Memories, a word that none has": "/memories?q=zeppelin",
        "Memories, pinned": "/memories?show=pinned",
        "Memories, as of a date": "/memories?on=2025-01-20",
        "A memory": f"/memories/{oldest.id}",
        "Lessons": "/lessons",
        "Recall lab": "/recall?q=Who+lives+in+Ghent",
        "Pipeline": "/pipeline",
        "Dropped, a word that none has": "/pipeline?q=zeppelin",
        "Review": "/review",
        "Entities": "/entities",
        "The most named entity": f"/entities/{busiest.id}",
        "Episodes": "/episodes",
        "Episodes, a word that none has": "/episodes?q=zeppelin",
        "A conversation": f"/episodes/{oldest.session_id}",
        "Artifacts": f"/artifacts/{brain.artifacts()[0].id}",
        "Health": "/health",
    }


@contextmanager
def signed_in(store: str) -> Iterator[tuple[Page, int]]:
    """A page, and the process id of its server."""
    command = [sys.executable, "-m", "winnowed", "--store", store, "ui", "--no-open", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line for line in server.stdout if "#" in line).split()[-1]
            with sync_playwright() as playwright:
                page = launch(playwright).new_page()
                page.goto(link)
                page.get_by_role("navigation").wait_for()
                yield page, server.pid
        finally:
            server.terminate()


def measure(page: Page, server_id: int, address: str) -> tuple[float, ...]:
    """Milliseconds: the first visit, the median visit, and the mean CPU time of each side."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_seconds() -> np.ndarray:
        user, system = Path(f"/proc/{server_id}/stat").read_text().split()[13:15]
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        (in_page,) = (each["value"] for each in metrics if each["name"] == "TaskDuration")
        return np.array([(int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), in_page])

    times, spent = [], np.zeros(2)
    for _ in range(ROUNDS):
        page.evaluate(VISIT, "/import")
        before = cpu_seconds()
        times.append(page.evaluate(VISIT, address))
        spent += cpu_seconds() - before
        assert not page.get_by_role("alert").count(), page.inner_text("main")
    devtools.detach()
    return times[0], statistics.median(times), *(1000 * spent / ROUNDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--store", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = str(options.store or scratch)
        with Brain(store) as brain:
            if not brain.memories(limit=1):
                seed(brain, options.size)
            views, stats = addresses(brain), brain.stats()
        print(f"{sum(stats.memories.values()):,} memories, {stats.messages:,} messages\n")
        print("| View | First visit, ms | Median, ms | Server CPU, ms | Page CPU, ms |")
        print("| --- " * 5 + "|")
        with signed_in(store) as (page, server_id):
            for name, address in views.items():
                cells = " | ".join(f"{each:.0f}" for each in measure(page, server_id, address))
                print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
