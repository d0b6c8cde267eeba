"""A short conversation, run through the real pipeline in a temporary store."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import typer

from winnowed.cli.support import JsonFlag, day, emit, say, table

if TYPE_CHECKING:
    from winnowed.domain.hits import Hit
    from winnowed.domain.memory import Memory
    from winnowed.domain.reports import Job

app = typer.Typer()


@dataclass(frozen=True, slots=True)
class Chat:
    title: str
    at: datetime
    report: "Job"


@dataclass(frozen=True, slots=True)
class Asked:
    query: str
    as_of: datetime | None
    hits: "list[Hit]"


@dataclass(frozen=True, slots=True)
class Tour:
    chats: list[Chat]
    memories: "list[Memory]"
    questions: list[Asked]


@app.command()
def demo(as_json: JsonFlag = False) -> None:
    """See what is kept, dropped and recalled from a sample conversation."""
    from importlib.resources import files

    from winnowed.brain import Brain
    from winnowed.scratch import scratch_folder

    script = json.loads(files("winnowed.cli").joinpath("demo.json").read_bytes())
    with scratch_folder() as folder, Brain(folder, notes=None, llm=None) as brain:
        chats = []
        for session in script["sessions"]:
            at = datetime.fromisoformat(session["at"])
            chats.append(Chat(session["title"], at, brain.extract(session["messages"], at=at)))
        questions = []
        for question in script["questions"]:
            as_of = datetime.fromisoformat(question["as_of"]) if "as_of" in question else None
            hits = brain.recall(question["query"], limit=1, as_of=as_of, now=chats[-1].at)
            questions.append(Asked(question["query"], as_of, list(hits)))
        tour = Tour(chats, list(brain.memories(status=None)), questions)
    emit(tour, as_json, _show)


def _show(tour: Tour) -> None:
    for chat in tour.chats:
        say(f"\n{day(chat.at)}: {chat.title}\n")
        rows = (
            ("dropped" if fate.outcome == "rejected" else "KEPT", fate.text, fate.reason)
            for fate in chat.report.fates
        )
        table(("result", "what was said", "why"), rows)
        if chat.report.masked:
            say(f"Masked before storing: {', '.join(chat.report.masked)}")
    say("\nThe memories\n")
    rows_held = (
        (m.text, m.type, m.status, day(m.valid_from), day(m.valid_to)) for m in tour.memories
    )
    table(("memory", "type", "status", "from", "until"), rows_held)
    say("\nRecall\n")
    answers = (
        (
            asked.query + (f" (as of {day(asked.as_of)})" if asked.as_of else ""),
            asked.hits[0].text if asked.hits else "(nothing stored answers this)",
        )
        for asked in tour.questions
    )
    table(("question", "best hit"), answers)
    say('\nNext: winnowed remember "I prefer tea", then winnowed recall "What do I drink?"')
