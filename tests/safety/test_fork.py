"""Each case runs in a new interpreter, so that pytest itself is never forked."""

import subprocess
import sys
import textwrap

from tests.backends import serving
from tests.helpers import texts
from winnowed import Brain
from winnowed.domain.access import Grant
from winnowed.store import keys

PRELUDE = """
import faulthandler, os, sys, threading, traceback
from winnowed import Brain

def forked(work, leave=os._exit):
    if pid := os.fork():
        return pid
    faulthandler.dump_traceback_later(100, exit=True)
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    leave(0)

def wait(*pids):
    assert [os.waitpid(pid, 0)[1] for pid in pids] == [0] * len(pids)

def said(text):
    return [{"role": "user", "content": text}]
"""
TWO_USERS = """
    brain = Brain(sys.argv[1], api_key=sys.argv[2] or None)
    homes = {"ana": "I live in Lisbon.", "bob": "I live in Oslo."}
    for name, home in homes.items():
        brain.scoped(user_id=name).remember(home)

    def read(name):
        for _ in range(40):
            assert [each.text for each in brain.scoped(user_id=name).memories()] == [homes[name]]

    children = [forked(lambda: read(name)) for name in homes]
    read("ana")
    wait(*children)
"""


def run(script, *arguments):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr


def test_children_read_only_their_own_rows(any_store):
    run(TWO_USERS, any_store, "")


def test_children_of_a_remote_brain_read_only_their_own_replies(store):
    with serving(store) as (url, database):
        run(TWO_USERS, url, keys.create(database, Grant(tenant="default"))[1])


def test_a_childs_writes_outlive_its_parents_brain(store):
    script = """
        brain = Brain(sys.argv[1])
        brain.remember("I keep bees.")
        closed, tell = os.pipe()

        def write():
            os.read(closed, 1)
            brain.remember("I am allergic to peanuts.")

        child = forked(write)
        brain.close()
        os.write(tell, b".")
        wait(child)
    """
    run(script, store)
    with Brain(store) as brain:
        assert texts(brain.memories()) == ["I keep bees.", "I am allergic to peanuts."]


def test_a_fork_amid_other_threads_leaves_models_and_jobs_working(any_store):
    script = """
        brain = Brain(sys.argv[1], threads=2)
        brain.job(brain.extract(said("I keep bees."), wait=False).id, wait=60)
        stop = threading.Event()

        def keep_busy():
            while not stop.is_set():
                brain.extract(said("I play chess on Sundays."))
                brain.pin(brain.recall("bees", kinds=["memory"])[0].id)

        def work():
            own = brain.scoped(user_id=f"child {os.getpid()}")
            job = own.extract(said("I am allergic to peanuts."), wait=False)
            assert own.job(job.id, wait=60).status == "done"
            assert "peanuts" in own.recall("What am I allergic to?")[0].text
            assert "bees" in brain.recall("bees")[0].text
            brain.close()

        busy = threading.Thread(target=keep_busy, daemon=True)
        busy.start()
        for leave in (os._exit, os._exit, sys.exit):
            wait(forked(work, leave))
        assert busy.is_alive()
        stop.set()
        busy.join()
    """
    run(script, any_store)
