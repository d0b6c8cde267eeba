"""Kill writers at random moments, and check that the store holds each acknowledged write once."""

import itertools
import json
import multiprocessing
import os
import random
import time
from collections import Counter

from winnowed import Brain

USERS = ("ana", "bo")
TASKS = ("extract", "queue", "import", "forget", "consolidate", "notes")
WEIGHTS = (4, 2, 2, 2, 1, 1)
MOST_TASKS_SPARED, MEAN_SECONDS_MORE = 2, 0.3
"""A writer finishes a few tasks, however slow the machine, and then has a random while to live."""


def conversation(token):
    return [
        {"role": "user", "content": f"Our service {token} runs on its own host in Frankfurt."},
        {"role": "assistant", "content": "Understood."},
    ]


def open_brain(store, folder, **settings):
    """A model that runs on one thread stays loaded in a forked child."""
    return Brain(store, notes=folder / "notes", notes_git=True, threads=1, **settings)


def warm_up(folder):
    """Import and load all that a writer needs, so that none of them has to."""
    with open_brain(folder / "brain", folder) as brain:
        for task in TASKS:
            perform(brain, task, f"svc{task}", folder)


def write_until_killed(store, folder, life, seed):
    """Log each task before it starts and after it returns, with one unbuffered write each."""
    chance = random.Random(seed)
    log = os.open(folder / f"{life}.log", os.O_WRONLY | os.O_APPEND)

    def note(event):
        os.write(log, f"{event} {task} {user} {token}\n".encode())

    with open_brain(store, folder) as root:
        for step in itertools.count():
            (task,) = chance.choices(TASKS, WEIGHTS)
            user, token = chance.choice(USERS), f"svc{life}x{step}z"
            note("began")
            perform(root.scoped(user_id=user), task, token, folder)
            note("done")


def perform(brain, task, token, folder):
    if task == "consolidate":
        brain.consolidate()
    elif task == "notes":
        brain.sync_notes()
    elif task == "import":
        file = folder / f"{token}.json"
        file.write_text(json.dumps(conversation(token)))
        brain.import_file(file)
    else:
        brain.extract(conversation(token), session_id=token, wait=task != "queue")
        if task == "forget":
            brain.forget(session_id=token)


class Writer:
    def __init__(self, store, folder, life, chance):
        self.log = folder / f"{life}.log"
        self.log.touch()
        self.spared, self.due = chance.randint(0, MOST_TASKS_SPARED), None
        self.seconds_more = chance.expovariate(1 / MEAN_SECONDS_MORE)
        self.process = multiprocessing.get_context("fork").Process(
            target=write_until_killed, args=(store, folder, life, chance.random())
        )
        self.process.start()

    def is_due(self):
        if self.due is None and self.log.read_text().count("done ") >= self.spared:
            self.due = time.monotonic() + self.seconds_more
        return self.due is not None and self.due <= time.monotonic()

    def kill(self):
        """Returns what it was doing."""
        self.process.kill()
        self.process.join()
        self.process.close()
        event, task, *_ = ["opening opening", *self.log.read_text().splitlines()][-1].split()
        return "between tasks" if event == "done" else task


def kill_repeatedly(store, folder, kills, processes, chance):
    lives, running, fell = iter(range(kills)), [], Counter()
    try:
        while fell.total() < kills:
            for life in itertools.islice(lives, processes - len(running)):
                running.append(Writer(store, folder, life, chance))
            for writer in list(running):
                if not writer.process.is_alive():
                    raise RuntimeError("A writer failed by itself.")
                if writer.is_due():
                    running.remove(writer)
                    fell[writer.kill()] += 1
            time.sleep(0.01)
    finally:
        for writer in running:
            writer.kill()
    return fell


def audit(store, folder):
    """The faults found, and how many tasks were acknowledged."""
    events = [line.split() for log in folder.glob("*.log") for line in log.read_text().splitlines()]
    done = {token for event, _, _, token in events if event == "done"}
    tasks = {token: (task, user) for _, task, user, token in events}
    faults = []
    with open_brain(store, folder, background=False) as root:
        root.backend.worker.run(until_idle=True)
        held = {user: holdings(root.scoped(user_id=user)) for user in USERS}
        faults += [f"doctor: {fault.message}" for fault in root.doctor().faults]
    for token, (task, user) in tasks.items():
        found = held[user][token, "message"], held[user][token, "memory"]
        wanted = (1, 1) if task in ("extract", "queue", "import") else (0, 0)
        if found not in ([wanted] if token in done else [(0, 0), (1, 1)]):
            faults.append(f"{task} {token}: {found[0]} messages and {found[1]} memories")
    return faults, len(done)


def holdings(brain):
    counts = Counter()
    for memory in brain.memories(status=None):
        counts[memory.text.split()[2], "memory"] += 1 + memory.repetitions
    for session in brain.sessions(limit=10_000):
        for message in brain.transcript(session.id):
            if message.role == "user":
                counts[message.text.split()[2], "message"] += 1
    return counts


def run(store, folder, kills, processes, chance):
    """Where the kills fell, the faults, and how many tasks were acknowledged."""
    return kill_repeatedly(store, folder, kills, processes, chance), *audit(store, folder)
