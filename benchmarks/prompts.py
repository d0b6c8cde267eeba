"""How much of what the prompt hook injects bears on the prompt, after a month of coding sessions.

python -m benchmarks.prompts benchmarks/data/coding-month.txt
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from winnowed import Brain
from winnowed.integrations.hooks.context import AgentView, for_prompt

START = datetime(2026, 3, 1, 9, tzinfo=UTC)
ROLES = {"U": "user", "A": "assistant"}


def sessions(text: str) -> Iterator[tuple[datetime, list[dict[str, str]]]]:
    for day, body in re.findall(r"^## (\d+)\n((?:[UA] .*\n)+)", text, re.MULTILINE):
        turns = (line.replace("\\n", "\n").split(" ", 1) for line in body.splitlines())
        yield START + timedelta(int(day)), [{"role": ROLES[r], "content": c} for r, c in turns]


def score(brain: Brain, prompts: list[tuple[str, str]]) -> str:
    counts: Counter[str] = Counter()
    for prompt, pattern in prompts:
        lines = re.findall(
            r"^\[\d+\] .*", for_prompt(brain, AgentView("new"), prompt), re.MULTILINE
        )
        bearing = sum(bool(pattern and re.search(pattern, line, re.IGNORECASE)) for line in lines)
        counts.update(lines=len(lines), bearing=bearing, needy=bool(pattern), helped=bool(bearing))
        counts.update(idle=not pattern, silent=not pattern and not lines)
    return (
        "{helped} of {needy} prompts got what bears on them; {silent} of {idle} others got "
        "nothing; {bearing} of {lines} lines bore on their prompt".format_map(counts)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    text = parser.parse_args().data.read_text(encoding="utf-8")
    prompts = re.findall(r"^\? (.*?)(?: \| (.*))?$", text, re.MULTILINE)
    with TemporaryDirectory() as folder, Brain(folder) as brain:
        for at, messages in sessions(text):
            brain.reflect(brain.extract(messages, session_id=str(at.date()), at=at).session_id)
        print("Tuning half:", score(brain, prompts[::2]))
        print("Other half:", score(brain, prompts[1::2]))


if __name__ == "__main__":
    main()
