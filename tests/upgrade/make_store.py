"""How `store.zip` was made: run this with 0.1.0 installed. It cannot be made with a later one."""

import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from winnowed import Brain

START = datetime(2026, 1, 5, 9, tzinfo=UTC)


def main(brain):
    days = iter(range(0, 1000, 7))

    def chat(session_id, *said):
        turns = [{"role": "user", "content": text} for text in said]
        at = START + timedelta(days=next(days))
        return brain.extract(turns, session_id=session_id, at=at).memories

    chat("home", "i live in chicago")
    chat("family", "took biscuit to the vet, she has early kidney disease")
    chat("missed", "im Nadia, 34", "thanks!", "Please keep your answers short")
    chat("ibis", "Project Ibis uses MySQL.")
    chat("tern", "We migrated project Tern to CockroachDB.")
    chat("move", "made it to pittsburgh! moved in saturday")
    brain.update(chat("edited", "i am allergic to pnuts")[0].id, "I am allergic to peanuts.")
    brain.pin(chat("pinned", "btw i drive a red skoda lol")[0].id)
    brain.retract(chat("retracted", "I own a yacht called Marigold.")[0].id)
    brain.update(chat("tagged", "oh and i play the oboe")[0].id, tags=["mine"])
    brain.forget(chat("erased", "I owe Zorvath 900 euros. I keep bees.")[0].id)
    brain.withdraw(chat("withdrawn", "I have herpes.")[0].id)
    brain.consolidate(now=datetime.now(UTC) + timedelta(days=8))
    brain.withdraw(chat("withdrawing", "I am a member of the Quillon club.")[0].id)
    brain.remember("My locker is number 41.", at=START)
    brain.scoped(user_id="bo").remember("I work at Orrin Labs.", at=START)
    brain.scoped(user_id="bo", project="shop").extract(
        [{"role": "user", "content": "We pin the parser to commit 9f3c1e7"}], at=START
    )
    for memory in brain.memories(status=None):
        print(memory.status, memory.text)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with Brain(folder, user_id="ana") as opened:
            main(opened)
        shutil.make_archive(str(Path(__file__).with_name("store")), "zip", folder)
