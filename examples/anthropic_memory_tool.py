"""Claude's memory tool, kept in Winnowed. Needs: pip install anthropic."""

import json
import tempfile

import httpx2
from anthropic import Anthropic

from winnowed import Brain
from winnowed.integrations.anthropic import WinnowedMemoryTool

COMMANDS = [
    {"command": "create", "path": "/memories/ana.md", "file_text": "Ana is allergic to peanuts.\n"},
    {"command": "view", "path": "/memories/ana.md"},
]


def pretend(request: httpx2.Request) -> httpx2.Response:
    """Stands in for the API: gives the commands above, then repeats the last result."""
    messages = json.loads(request.content)["messages"]
    turn = len(messages) // 2
    if turn < len(COMMANDS):
        block = {"type": "tool_use", "id": f"call{turn}", "name": "memory", "input": COMMANDS[turn]}
    else:
        block = {"type": "text", "text": messages[-1]["content"][0]["content"]}
    stop = "tool_use" if turn < len(COMMANDS) else "end_turn"
    message = {"role": "assistant", "content": [block], "stop_reason": stop, "usage": {}}
    return httpx2.Response(200, json=message)


# Use Anthropic() with your key.
client = Anthropic(
    api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(pretend))
)

with tempfile.TemporaryDirectory() as folder, Brain(folder, user_id="ana") as brain:
    reply = client.beta.messages.tool_runner(
        model="claude-sonnet-4-6",
        max_tokens=1024,
        tools=[WinnowedMemoryTool(brain)],
        messages=[{"role": "user", "content": "Note that I am allergic to peanuts."}],
    ).until_done()
    print(*(block.text for block in reply.content if block.type == "text"))
    print("Recall finds it too:", brain.recall("What is Ana allergic to?")[0].citation)
