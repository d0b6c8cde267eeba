"""Fuzz the parsers and the write path: no crash, and CPU time that grows with the input's size.

    python -m benchmarks.fuzz growth [TARGET...]
    python -m benchmarks.fuzz crashes [TARGET...]

`growth` runs each pathological shape at one size and at four times that size. Linear work takes
four times as long and quadratic work sixteen. The exit status is 1 if anything is reported.
"""

import argparse
import json
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time
from unittest.mock import patch

from benchmarks.awkward import SHAPES, damaged, damaged_pdf, pdf_of, random_text
from tests.importers.samples import FILES, MEM0
from winnowed import Brain, InputError
from winnowed.api.arguments import plain
from winnowed.notes.format import read_loose_note, read_note
from winnowed.text.dates import date_statement
from winnowed.text.redaction import redact
from winnowed.text.sentences import sentences
from winnowed.text.terms import terms

NOW = datetime(2025, 5, 20, tzinfo=UTC)
STEP = 4
WORST_GROWTH = 8
NOISE_SECONDS = 0.15
CPU_SECONDS = 30
SAMPLES = {name: content for name, (_, content) in FILES.items()} | {"mem0.json": json.dumps(MEM0)}

Target = Callable[[Brain, str], object]


def _import(brain: Brain, name: str, content: bytes, *, dry_run: bool = True) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        brain.import_file(Path(folder, name), date_order="day-first", dry_run=dry_run)


def _import_everywhere(brain: Brain, text: str) -> None:
    """Put the text where each reader meets it: in a message, and as the file itself."""
    for name, sample in SAMPLES.items():
        inner = text if name.endswith(".txt") else json.dumps(text)[1:-1]
        for content in (sample.replace("Lisbon", inner), text[7:] + sample):
            with suppress(InputError):
                _import(brain, name, content.encode(errors="replace"))


def _read_notes(_: Brain, text: str) -> None:
    for note in (f"---\ntags: {text[7:]}\n---\n", f"---\n{text}", text):
        for read in (read_note, read_loose_note):
            with suppress(InputError):
                read(note.encode(errors="replace"))


def _converse(brain: Brain, text: str) -> None:
    turns = [{"role": "user", "content": "Write a script."}, {"role": "assistant", "content": text}]
    brain.extract(turns, session_id="s")
    brain.reflect("s")


def _lines_as_messages(brain: Brain, text: str) -> None:
    lines = text.replace(". ", ".\n").splitlines()
    brain.extract([{"role": "user", "content": line} for line in lines])


def _ingest(brain: Brain, content: str | bytes, name: str) -> None:
    """Without the encoder, which sees a chunk at a time and would hide the readers' cost."""
    with patch("winnowed.documents.ingestion.embed_chunks", return_value={}):
        brain.ingest(content, name=name)


def _json_documents(brain: Brain, text: str) -> None:
    quoted = json.dumps(text)
    for document in (text[7:], f'{{"a": [{quoted}]}}', f"{{{quoted}: {list(range(100))}}}"):
        with suppress(InputError):
            _ingest(brain, document, "a.json")


def _query(brain: Brain, text: str) -> None:
    brain.remember("I like tea, said Ana in May.")
    brain.context(text)


# Each target, and the larger of the two sizes at which it is timed.
TARGETS: dict[str, tuple[Target, int]] = {
    "dates": (lambda _, text: date_statement(text, NOW), 40_000),
    "redaction": (lambda _, text: redact(text, {}), 80_000),
    "sentences": (lambda _, text: (sentences(plain(text)), terms(plain(text))), 80_000),
    "notes": (_read_notes, 30_000),
    "importers": (_import_everywhere, 40_000),
    "markdown": (lambda brain, text: _ingest(brain, text, "a.md"), 20_000),
    "html": (lambda brain, text: _ingest(brain, text, "a.html"), 20_000),
    "json": (_json_documents, 20_000),
    "pdf": (lambda brain, text: _ingest(brain, pdf_of(text), "a.pdf"), 20_000),
    "query": (_query, 8_000),
    "remember": (lambda brain, text: brain.remember(text), 8_000),
    "message": (lambda brain, text: brain.extract([{"role": "user", "content": text}]), 8_000),
    "messages": (_lines_as_messages, 4_000),
    "reply": (_converse, 20_000),
}
_USERS = count()


class OutOfTime(BaseException):
    pass


def _give_up(*_: object) -> None:
    raise OutOfTime


def cpu_seconds(target: Target, brain: Brain, text: str) -> float:
    user, start = brain.scoped(user_id=f"u{next(_USERS)}"), process_time()
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    with suppress(InputError, OutOfTime):
        target(user, text)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return process_time() - start


def growth(brain: Brain, name: str, scale: float, only: str) -> Iterator[str]:
    target, size = TARGETS[name][0], int(TARGETS[name][1] * scale)
    cpu_seconds(target, brain, "I moved to Lisbon in May. My PIN is 1234.")
    rates = {}
    for shape, text_of in SHAPES.items():
        if only not in shape:
            continue
        large = cpu_seconds(target, brain, text_of(size))
        rates[shape] = large / size * 1e6
        if large > NOISE_SECONDS:
            small = cpu_seconds(target, brain, text_of(size // STEP))
            if large > WORST_GROWTH * small or large >= CPU_SECONDS:
                yield f"{name}: {shape!r} took {small:.2f} s, then {large:.2f} s at {size:,}"
    slowest = sorted(rates, key=rates.__getitem__, reverse=True)[:3]
    worst = ", ".join(f"{rates[shape]:.1f} {shape!r}" for shape in slowest)
    print(f"{name}: CPU s/MB at worst {worst}", flush=True)


def crashes(brain: Brain, name: str, rounds: int, seed: int = 0) -> Iterator[str]:
    """Random input may be refused with an `InputError`; any other exception is reported."""
    random = Random(seed)
    for number in range(rounds):
        user = brain.scoped(user_id=f"{name}{number // 20}")
        file, sample = random.choice(list(SAMPLES.items()))
        given: str | bytes = random_text(random)
        if name == "pdf":
            given = damaged_pdf(random)
        elif name in ("importers", "json"):
            given = damaged(random, sample)
        try:
            if name in ("pdf", "json"):
                _ingest(user, given, f"a.{name}")
            elif isinstance(given, bytes):
                _import(user, file, given, dry_run=number % 4 > 0)
            else:
                TARGETS[name][0](user, given)
        except InputError:
            continue
        except Exception:  # noqa: BLE001
            yield f"{name}: {given!r}\n{traceback.format_exc(limit=-2)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=("growth", "crashes"))
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    parser.add_argument("--scale", type=float, default=1, help="multiply the sizes by this")
    parser.add_argument("--shape", default="", help="only the shapes that hold this text")
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    faults = 0
    with TemporaryDirectory() as folder, Brain(folder, threads=1) as brain:
        for name in arguments.targets or TARGETS:
            for fault in (
                growth(brain, name, arguments.scale, arguments.shape)
                if arguments.check == "growth"
                else crashes(brain, name, arguments.rounds, arguments.seed)
            ):
                faults += 1
                print(fault, flush=True)
    print(f"{faults} faults")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
