"""An agent's work, as the messages of either provider."""

import json
from itertools import count

from tests.helpers import assistant, user

_ids = count()


def anthropic(tool, arguments, output, failed=False):
    id = f"toolu_{next(_ids)}"
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    return [
        assistant([{"type": "tool_use", "id": id, "name": tool, "input": arguments}]),
        user([result]),
    ]


def openai(tool, arguments, output, failed=False):
    id = f"call_{next(_ids)}"
    call = {"id": id, "type": "function", "function": {"name": tool}}
    call["function"]["arguments"] = json.dumps(arguments)
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": id, "content": output},
    ]


def run(command, output="ok", form=anthropic):
    return form("Bash", {"command": command}, output)


def fail(command, output, form=anthropic):
    return form("Bash", {"command": command}, output, failed=True)


def edit(path, old="a", new="b", form=anthropic):
    return form("Edit", {"file_path": path, "old_string": old, "new_string": new}, "Updated.")


def write(path, content):
    return anthropic("Write", {"file_path": path, "content": content}, "Created.")


POOL_ERROR = "sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached"
POOL_CAUSE = (
    "The exports timed out because stream_rows never returned its connection to the pool. "
    "Closing the session in a finally block fixed it."
)


def pool_session(form=anthropic):
    return [
        user("The export tests time out, please fix that"),
        assistant("This is probably a slow query. Let me run them."),
        *fail("pytest tests/test_export.py", f"E   {POOL_ERROR}\n1 failed", form),
        *edit("shop/export.py", form=form),
        *run("pytest", "31 passed", form),
        assistant(f"All 31 tests pass. {POOL_CAUSE}"),
    ]
