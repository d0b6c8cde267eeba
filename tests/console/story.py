"""Three conversations, and what else it takes to give every view something to show."""

import json
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from winnowed.domain.ids import new_id
from winnowed.domain.memory import Memory
from winnowed.domain.time import utc_now
from winnowed.store import jobs
from winnowed.write.reconcile.ledger import Ledger

SCRIPT = '''```python
def fetch_orders(client, customer_id):
    """Load a customer's orders."""
    response = client.get(f"/customers/{customer_id}/orders"%s)
    response.raise_for_status()
    return response.json()["orders"]
```'''
CODING = [
    {"role": "user", "content": "Write a Python function that fetches a customer's orders."},
    {"role": "assistant", "content": SCRIPT % ""},
    {"role": "user", "content": "We decided to use httpx for all clients. Add a timeout to it."},
    {"role": "assistant", "content": SCRIPT % ", timeout=5"},
]


def say(brain, *texts, session_id="chat", **options):
    said = [{"role": "user", "content": text} for text in texts]
    return brain.extract(said, session_id=session_id, **options)


def tell_chats(brain):
    script = json.loads(Path(__file__).with_name("story.json").read_bytes())
    for session in script["sessions"]:
        at = datetime.fromisoformat(session["at"])
        brain.extract(session["messages"], session_id=session["title"], at=at)
        brain.reflect(session["title"])


def tell_story(brain):
    tell_chats(brain)
    brain.extract(CODING, session_id="coding", at=datetime.fromisoformat("2026-05-04T10:00+01:00"))
    brain.reflect("coding")


def _ran(number, command, output, failed=False):
    call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
    return [
        {"role": "assistant", "content": [call]},
        {"role": "user", "content": [result | {"is_error": failed}]},
    ]


def run_the_tests(brain):
    """An agent's work, in which one command fails and another does the job."""
    work = [
        {"role": "user", "content": "Run the tests."},
        *_ran(1, "pytest", "ModuleNotFoundError: No module named 'shop'", failed=True),
        *_ran(2, "uv run pytest", "12 passed in 0.4s"),
        {"role": "assistant", "content": "All 12 pass."},
    ]
    brain.extract(work, session_id="tests", metadata={"source": "claude-code"})


def dispute(brain, old, new):
    """Put two statements in the review queue, whatever the judge would make of them."""
    first, second = brain.remember(old), brain.remember(new)
    with brain.backend.workspace(brain.scope).write() as tx:
        ledger = Ledger(tx, utc_now())
        ledger.load([first.id, second.id])
        ledger.queue(first.id, second.id, "may replace an earlier memory", 0.5)
        ledger.write()


def fail_a_job(brain, session_id, error):
    job = say(brain, "Thanks!", session_id=session_id, metadata={"title": session_id})
    with brain.backend.workspace(brain.scope).write() as tx:
        jobs.change(tx, job.id, status="failed", cursor=0, attempts=3, error=error)
    return job.id


def put(brain, *texts):
    """Memories that no judge has compared."""
    _write_unreconciled(brain, texts, utc_now())


def change_subject(brain):
    """A month of cooking and then a month of servers, which is drift."""
    cooking = ["risotto", "paella", "ramen", "goulash", "falafel", "pierogi", "tagine", "lasagne"]
    systems = ["Kafka", "Redis", "nginx", "Terraform", "Grafana", "Postgres", "Envoy", "Vault"]
    for month, wording, things, details in (
        (1, "I cooked {} with {} for dinner.", cooking, ("leeks", "saffron", "mint", "tofu")),
        (2, "We run {} on the {} cluster.", systems, ("staging", "billing", "search", "edge")),
    ):
        texts = [wording.format(*each) for each in product(things, details)]
        _write_unreconciled(brain, texts, datetime(2026, month, 15, tzinfo=UTC))


def _write_unreconciled(brain, texts, at):
    workspace = brain.backend.workspace(brain.scope)
    times = ("said_at", "last_said_at", "valid_from", "recorded_at", "changed_at")
    shared = {"type": "fact", "confidence": 0.8, **dict.fromkeys(times, at)}
    encodings = workspace.encoder.encode(texts)
    with workspace.write() as tx:
        ledger = Ledger(tx, at)
        for text, encoding in zip(texts, encodings, strict=True):
            id = new_id("mem")
            ledger.add(Memory(id=id, lineage=id, text=text, **shared), encoding.pool())
        ledger.write()
