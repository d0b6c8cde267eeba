"""Train one head of the gate, report on the held-out fifth, and write its weights."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from itertools import compress
from pathlib import Path
from zlib import crc32

import numpy as np

from training.gate import examples
from training.gate.fit import Recipe, fit
from training.gate.rows import UNKNOWN, Row, rows_of
from winnowed.config import GATE_THRESHOLDS, load_settings
from winnowed.models.encoder import load_encoder
from winnowed.write.extraction.gate import chances_of
from winnowed.write.extraction.heads import (
    CATEGORY_COLUMNS,
    LEXICAL,
    TYPE_COLUMNS,
    WEIGHTS,
    Head,
    head_name,
)

RECOMBINED = 2000
BENCHMARKED = ("longmemeval", "chores", "weak-chores")


def gather(longmemeval: Path | None, persona_chat: Path | None) -> list[examples.Example]:
    found = list(examples.written())
    found += examples.recombined(found, RECOMBINED)
    found += examples.templated()
    found += examples.longmemeval(longmemeval) if longmemeval else ()
    found += examples.persona_chat(persona_chat) if persona_chat else ()
    return found


def is_in_quick_run(example: examples.Example) -> bool:
    if example.source == "longmemeval":
        return crc32(example.text.encode()) % 3 == 0
    return not example.source.startswith("weak")


def logits_of(head: Head, rows: Sequence[Row]) -> np.ndarray:
    dense = [row.dense for row in rows] if head.dimensions else None
    return head.logits([row.lexical for row in rows], dense)


def report(head: Head, rows: Sequence[Row]) -> None:
    by_source = defaultdict(list)
    for row in rows:
        by_source[row.example.source].append(row)
    print(f"{'held out':18}clauses  recall  precision  accuracy   type  category")
    for source, group in sorted(by_source.items()):
        logits = logits_of(head, group)
        kept = chances_of(logits)[:, 0] >= GATE_THRESHOLDS["general"]
        wanted = np.array([row.mark.keeps for row in group])
        right = (kept & wanted).sum()
        line = f"{source:18}{len(group):7}{right / max(wanted.sum(), 1):8.3f}"
        line += f"{right / max(kept.sum(), 1):11.3f}{(kept == wanted).mean():10.3f}"
        for columns, field in ((TYPE_COLUMNS, "type"), (CATEGORY_COLUMNS, "category")):
            targets = np.array([getattr(row, field) for row in group])
            if (known := targets != UNKNOWN).any():
                line += f"{(logits[:, columns].argmax(axis=1) == targets)[known].mean():8.3f}"
        print(line)


def save(head: Head, name: str) -> None:
    stored = asdict(head)
    stored |= {layer: stored[layer].astype(np.float16) for layer in ("hidden", "detectors")}
    np.savez_compressed(WEIGHTS / f"{name}.npz", **stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", help="leave out to train the lexical-only head")
    parser.add_argument(
        "--multilingual", action="store_true", help="the encoder reads other languages"
    )
    parser.add_argument("--longmemeval", type=Path)
    parser.add_argument("--persona-chat", type=Path)
    parser.add_argument(
        "--check", action="store_true", help="hold out of every source; save nothing"
    )
    parser.add_argument(
        "--quick", action="store_true", help="no weak labels, and a third of LongMemEval"
    )
    args = parser.parse_args()

    settings = load_settings()
    encoder = None
    if args.encoder:
        encoder = load_encoder(args.encoder, cache=settings.model_cache, threads=settings.threads)
    found = gather(args.longmemeval, args.persona_chat)
    found = list(filter(is_in_quick_run, found)) if args.quick else found
    rows = list(rows_of(found, encoder))
    held = [
        row.example.held_out and (args.check or row.example.source in BENCHMARKED) for row in rows
    ]
    training = [row for row, out in zip(rows, held, strict=True) if not out]
    head = fit(training, Recipe(), multilingual=args.multilingual)
    report(head, list(compress(rows, held)))
    if not args.check:
        save(head, head_name(args.encoder) if args.encoder else LEXICAL)


if __name__ == "__main__":
    main()
