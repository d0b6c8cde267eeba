"""The events that the hooks take. Claude Code and Codex give them the same names and fields."""

CONTEXT_EVENTS = ("SessionStart", "UserPromptSubmit")
CAPTURE_EVENTS = ("Stop", "PreCompact", "SessionEnd")
TOOL_EVENTS = {
    "PreToolUse": "Bash|Edit|MultiEdit|Write|apply_patch",
    "PostToolUse": "Bash",
    "PostToolUseFailure": "Bash",
}
"""With the tools that each is wanted for."""
EVENTS = (*CONTEXT_EVENTS, *TOOL_EVENTS, *CAPTURE_EVENTS)
