import json
import random
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from anthropic import AsyncAnthropic
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from winnowed.api.internal import internal
from winnowed.integrations.anthropic import AsyncWinnowedMemoryTool, WinnowedMemoryTool


def attempt(tool, **command):
    try:
        return tool.call(command)
    except ToolError:
        return None


def test_it_agrees_with_the_sdks_file_system_tool(brain, tmp_path):
    tools = WinnowedMemoryTool(brain), BetaLocalFilesystemMemoryTool(str(tmp_path / "reference"))
    dice = random.Random(2)
    paths = ["/memories/a.md", "/memories/a.md2", "/memories/d/a.md", "/memories/d/é.md"]
    for _ in range(150):
        path, text = dice.choice(paths), "".join(dice.choices(["x", "y\n", "\r\n", "\0"], k=3))
        command = dice.choice(
            [
                {"command": "create", "path": path, "file_text": text},
                {"command": "str_replace", "path": path, "old_str": "y", "new_str": text},
                {
                    "command": "insert",
                    "path": path,
                    "insert_line": dice.randrange(4),
                    "insert_text": text,
                },
                {"command": "rename", "old_path": dice.choice(paths), "new_path": path},
                {"command": "delete", "path": path},
            ]
        )
        assert len({attempt(tool, **command) is None for tool in tools}) == 1, command
        view = {"command": "view", "path": path, "view_range": dice.choice([None, [2, -1], [1, 2]])}
        assert len({attempt(tool, **view) for tool in tools}) == 1, command


def test_folders_are_listed_moved_and_deleted(any_brain):
    tool = WinnowedMemoryTool(any_brain)
    assert tool.call({"command": "view", "path": "/memories"}).endswith("0B\t/memories")
    for path in ("work/deep/er/a.md", "work/b.md", "workshop.md", ".hidden"):
        tool.call({"command": "create", "path": f"/memories/{path}", "file_text": "Four"})
    tool.call({"command": "rename", "old_path": "/memories/work", "new_path": "/memories/old"})
    assert tool.call({"command": "view", "path": "/memories/"}).splitlines()[1:] == [
        "16B\t/memories",
        "8B\t/memories/old/",
        "4B\t/memories/old/b.md",
        "4B\t/memories/old/deep/",
        "4B\t/memories/workshop.md",
    ]
    tool.call({"command": "delete", "path": "/memories/old"})
    assert "old" not in tool.call({"command": "view", "path": "/memories"})


@pytest.mark.parametrize(
    "command",
    [
        {"command": "create", "path": "/memories/../a.md", "file_text": ""},
        {"command": "create", "path": "/memories2/a.md", "file_text": ""},
        {"command": "create", "path": "/memories/d/a.md/inside", "file_text": ""},
        {"command": "create", "path": "/memories/" + "x" * 2000, "file_text": ""},
        {"command": "create", "path": "/memories/no-text.md"},
        {"command": "delete", "path": "/memories"},
        {"command": "rename", "old_path": "/memories/d", "new_path": "/memories/d/e"},
        {"command": "insert", "path": "/memories/d", "insert_line": 0, "insert_text": "x"},
    ],
)
def test_bad_commands_are_tool_errors_and_change_nothing(brain, command):
    tool = WinnowedMemoryTool(brain)
    tool.call({"command": "create", "path": "/memories/d/a.md", "file_text": ""})
    before = internal(brain).payloads("anthropic")
    assert attempt(tool, **command) is None
    assert internal(brain).payloads("anthropic") == before


def test_concurrent_edits_are_all_kept_and_recall_follows_them(brain):
    tool, path = WinnowedMemoryTool(brain), "/memories/pets.md"
    tool.call({"command": "create", "path": path, "file_text": "Ana's dog is called Biscuit.\n"})
    insert = {"command": "insert", "path": path, "insert_line": 1}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: tool.call(insert | {"insert_text": f"walk {n}"}), range(8)))
    tool.call({"command": "str_replace", "path": path, "old_str": "Biscuit", "new_str": "Rex"})
    [hit] = brain.recall("What is Ana's dog called?")
    assert (hit.citation, "Rex" in hit.text, hit.text.count("walk")) == (path, True, 8)
    tool.clear_all_memory()
    assert brain.recall("What is Ana's dog called?") == []


@pytest.mark.anyio
async def test_the_async_runner_uses_it(brain):
    create = {"command": "create", "path": "/memories/a.md", "file_text": "Hello"}
    use = {"type": "tool_use", "id": "c1", "name": "memory", "input": create}
    replies, requests = [([use], "tool_use"), ([], "end_turn")], []

    def reply(request):
        requests.append(json.loads(request.content))
        content, stop = replies.pop(0)
        message = {"role": "assistant", "content": content, "stop_reason": stop, "usage": {}}
        return httpx2.Response(200, json=message)

    http = httpx2.AsyncClient(transport=httpx2.MockTransport(reply))
    await (
        AsyncAnthropic(api_key="none", http_client=http)
        .beta.messages.tool_runner(
            model="any",
            max_tokens=10,
            tools=[AsyncWinnowedMemoryTool(brain)],
            messages=[{"role": "user", "content": "Hello"}],
        )
        .until_done()
    )
    assert requests[0]["tools"] == [{"type": "memory_20250818", "name": "memory"}]
    assert "created" in requests[1]["messages"][-1]["content"][0]["content"]
