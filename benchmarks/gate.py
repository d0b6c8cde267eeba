"""Measure the relevance gate through the public API.

    python -m benchmarks.gate longmemeval lme_s.json [--held-out] [--every 4] [--sample FILE]
    python -m benchmarks.gate msc msc.jsonl [--every 4] [--speakers named|owner|replies|alone]
    python -m benchmarks.gate languages [--encoder NAME]

LongMemEval (Wu et al. 2025, MIT): https://github.com/xiaowu0162/LongMemEval
Multi-Session Chat summaries (Xu et al. 2022): https://parl.ai/projects/msc/
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from zlib import crc32

from benchmarks.datasets import Session, open_text, read_histories
from winnowed import Brain
from winnowed.domain.reports import Job

LANGUAGES = Path(__file__).parent / "data" / "gate-languages.tsv"
SAMPLE_SIZE = 300


def is_held_out(group: str) -> bool:
    """A fixed fifth of the data, and LongMemEval's evidence sessions, which no weight saw."""
    return crc32(group.encode()) % 5 == 0 or group.startswith("answer_")


def cited(job: Job) -> set[str]:
    return {message_id for memory in job.memories for message_id in memory.message_ids}


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / max(len(flags), 1):.3f} of {len(flags)}"


def sessions_to_score(path: Path, every: int, held_out: bool) -> Iterator[tuple[Session, set[str]]]:
    """Each distinct session with its evidence turns. `every` thins out only those without any."""
    seen = set()
    for history in read_histories(path):
        question = history.questions[0]
        evidence = set() if question.category == "single-session-assistant" else question.turns
        for session in history.sessions:
            turns = {
                m["id"] for m in session.messages if m["role"] == "user" and m["id"] in evidence
            }
            wanted = turns or crc32(session.origin[::-1].encode()) % every == 0
            if (
                wanted
                and session.origin not in seen
                and (is_held_out(session.origin) or not held_out)
            ):
                seen.add(session.origin)
                yield session, turns


def longmemeval(brain: Brain, args: argparse.Namespace) -> None:
    kept: list[bool] = []
    refused: dict[str, list[bool]] = defaultdict(list)
    fates: Counter[tuple[str, str]] = Counter()
    memories = []
    for number, (session, evidence) in enumerate(
        sessions_to_score(args.file, args.every, args.held_out)
    ):
        user = brain.scoped(user_id=f"u{number}")
        job = user.extract(session.messages, session_id=session.id, at=session.at)
        used = cited(job)
        kept += [turn in used for turn in evidence]
        origin = session.origin.split("_")[0]
        if origin in ("sharegpt", "ultrachat"):
            refused[origin] += [
                m["id"] not in used for m in session.messages if m["role"] == "user"
            ]
        # Evidence sessions are all read and the others thinned, so only the others show the mix.
        if not evidence:
            fates.update(
                (f.stage, f.reason if f.outcome == "rejected" else f.outcome) for f in job.fates
            )
            memories += [memory.text for memory in job.memories if memory.status == "active"]
    print(f"evidence kept   {share(kept)}")
    print(f"chores refused  {share([flag for flags in refused.values() for flag in flags])}")
    for origin, flags in sorted(refused.items()):
        print(f"  {origin:14}{share(flags)}")
    print("\n| Stage | Fate | Spans | Share |\n| --- | --- | --- | --- |")
    order = ("screen", "gate", "extract", "ground", "reconcile")
    for (stage, reason), count in sorted(
        fates.items(), key=lambda f: (order.index(f[0][0]), -f[1])
    ):
        print(f"| {stage} | {reason} | {count:,} | {count / fates.total():.1%} |")
    write_sample(memories, args.sample)


def write_sample(memories: list[str], path: Path | None) -> None:
    if path:
        picked = random.Random(0).sample(memories, min(SAMPLE_SIZE, len(memories)))
        path.write_text("".join(f"{text}\n" for text in picked), encoding="utf-8")


def msc_dialogues(path: Path, first: int, every: int) -> Iterator[list[dict[str, str]]]:
    with open_text(path) as lines:
        for line in islice(lines, first, None, every):
            yield json.loads(line)["dialog"]


def msc_calls(turns: Sequence[dict[str, str]], speakers: str) -> list[list[dict[str, str]]]:
    """A dialogue as the calls of `extract` that one way of sending it makes."""
    said = [{"id": str(at), "role": "user", "content": t["text"]} for at, t in enumerate(turns)]
    if speakers == "named":
        return [[message | {"name": t["id"]} for message, t in zip(said, turns, strict=True)]]
    if speakers == "replies":
        prompts = [[], *([{"role": "assistant", "content": turn["text"]}] for turn in turns)]
        return [[*prompt, message] for prompt, message in zip(prompts, said, strict=False)]
    return [said] if speakers == "owner" else [[message] for message in said]


def msc(brain: Brain, args: argparse.Namespace) -> None:
    recalled: list[bool] = []
    precise: list[bool] = []
    memories: list[str] = []
    for number, turns in enumerate(msc_dialogues(args.file, args.first, args.every)):
        user = brain.scoped(user_id=f"u{number}")
        used = set().union(*(cited(user.extract(c)) for c in msc_calls(turns, args.speakers)))
        memories += [memory.text for memory in user.memories()]
        for place, turn in enumerate(turns):
            states_fact, kept = bool(turn.get("persona_text")), str(place) in used
            recalled += [kept] * states_fact
            precise += [states_fact] * kept
    print(f"recall     {share(recalled)}\nprecision  {share(precise)}")
    write_sample(memories, args.sample)


def languages(brain: Brain, args: argparse.Namespace) -> None:
    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for number, line in enumerate(LANGUAGES.read_text(encoding="utf-8").splitlines()):
        language, kind, texts = line.split("\t")
        for place, text in enumerate(texts.split(" | ")):
            user = brain.scoped(user_id=f"u{number}.{place}")
            for said in text.split(" = "):
                user.extract([{"role": "user", "content": said}])
            wanted = {"statement": 1, "repeat": 1}.get(kind, 0)
            found = len(list(user.memories()))
            right[language][kind].append(found >= 1 if kind == "statement" else found == wanted)
    print("| Language | Statements kept | Pleasantries refused | Junk refused | Repeats merged |")
    print("| --- | --- | --- | --- | --- |")
    for language, kinds in right.items():
        flags = (kinds[kind] for kind in ("statement", "pleasantry", "junk", "repeat"))
        print(
            f"| {language} | " + " | ".join(f"{sum(f)}/{len(f)}" if f else "" for f in flags) + " |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", choices=("longmemeval", "msc", "languages"))
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--every", type=int, default=1, help="read one session in so many")
    parser.add_argument("--first", type=int, default=0, help="the first MSC session to read")
    parser.add_argument(
        "--held-out", action="store_true", help="only sessions that were not trained on"
    )
    parser.add_argument(
        "--sample", type=Path, help="write 300 random memories here, to be labelled"
    )
    parser.add_argument(
        "--speakers", choices=("named", "owner", "replies", "alone"), default="named"
    )
    parser.add_argument("--encoder")
    parser.add_argument("--profile", default="general")
    args = parser.parse_args()
    if args.file is None and args.data != "languages":
        parser.error(f"give the path of the {args.data} file")
    measure = {"longmemeval": longmemeval, "msc": msc, "languages": languages}[args.data]
    with (
        tempfile.TemporaryDirectory() as folder,
        Brain(folder, encoder=args.encoder, profile=args.profile) as brain,
    ):
        measure(brain, args)


if __name__ == "__main__":
    main()
