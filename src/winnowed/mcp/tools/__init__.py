"""The tools. Their names, arguments and result keys follow jeffs-brain's `memory_*` surface."""

from winnowed.mcp.tool import Tool
from winnowed.mcp.tools import present, reading, tending, writing

TOOLS = {
    tool.name: tool
    for tool in (
        Tool(reading.search, "Search memory"),
        Tool(reading.recall, "Recall for a session"),
        Tool(reading.ask, "Ask memory"),
        Tool(present.context, "Context for a task"),
        Tool(present.profile, "Who the user is now"),
        Tool(present.agenda, "Open tasks and coming plans"),
        Tool(present.mark, "Mark as done or ended", writes=True),
        Tool(writing.remember, "Remember", writes=True),
        Tool(writing.extract, "Learn from a conversation", writes=True),
        Tool(writing.ingest_file, "Ingest a file", writes=True),
        Tool(writing.ingest_url, "Ingest a web page", writes=True, reaches_out=True),
        Tool(tending.reflect, "Close a session", writes=True),
        Tool(tending.consolidate, "Tidy memory", writes=True, destroys=True),
        Tool(tending.history, "Show a memory's versions"),
        Tool(tending.review, "Review conflicts", writes=True, also_reads=True),
        Tool(tending.forget, "Forget", writes=True, destroys=True),
        Tool(tending.create_brain, "Create a brain", writes=True),
        Tool(tending.list_brains, "List brains"),
    )
}
