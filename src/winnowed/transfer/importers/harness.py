"""Text that a coding agent's harness puts in the user's turn, though the user did not type it."""

import re

_TAGS = """
    system-reminder|command-name|command-message|command-args|local-command-\\w{1,12}|bash-input
    |bash-stdout|bash-stderr|task-notification|user-prompt-submit-hook|session-start-hook
    |ide_\\w{1,20}|environment_context|user_instructions|turn_aborted|user_shell_command
    |subagent_notification|skill
"""
_OPENING = re.compile(rf"<({_TAGS})>", re.VERBOSE)
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# What follows these sets the agent up, and says nothing.
_SETTINGS = ("model", "effort", "resume", "add-dir", "export", "mcp", "config", "plugin", "rename")
_NOTICES = (
    "[Request interrupted by user",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Operation stopped by hook:",
    "Stop hook feedback:",
    "# AGENTS.md instructions for",
)
_PLAN_OPENING = "Implement the following plan:"
_PLAN_CLOSING = "If you need specific details from before exiting plan mode"


def split_plan(text: str) -> tuple[str, str]:
    """An approved plan comes back as the user's turn, though the agent wrote it.

    Returns the request, with the plan's title, and the plan. Any other text is all request.
    """
    plan, closing, after = text.removeprefix(_PLAN_OPENING).rpartition(_PLAN_CLOSING)
    if not (closing and text.startswith(_PLAN_OPENING)):
        return text, ""
    title = plan.strip().partition("\n")[0].lstrip("# ")
    # What the user adds on approving it follows the harness's own paragraph.
    added = after.partition("\n\n")[2]
    return f"{_PLAN_OPENING} {title}\n{added}".strip(), plan.strip()


def typed_text(blocks: list[str]) -> str:
    kept = (_typed(block).strip() for block in blocks if not block.startswith(_NOTICES))
    return "\n".join(filter(None, kept))


def _typed(block: str) -> str:
    if block.lstrip().startswith("<command-") and (command := _COMMAND.search(block[:1_000])):
        arguments = _ARGUMENTS.match(block, max(block.find("<command-args>"), 0))
        return arguments[1] if arguments and command[1].strip() not in _SETTINGS else ""
    # A notification may be followed by a line that tells the agent where to read more.
    return "" if block.lstrip().startswith("<task-notification>") else _without_tags(block)


def _without_tags(text: str) -> str:
    pieces, position = [], 0
    while opening := _OPENING.search(text, position):
        closing = f"</{opening[1]}>"
        end = text.find(closing, opening.end())
        if end < 0:
            break
        pieces.append(text[position : opening.start()])
        position = end + len(closing)
    return "".join([*pieces, text[position:]])
