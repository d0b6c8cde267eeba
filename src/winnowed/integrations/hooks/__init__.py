"""The hooks of Claude Code and Codex, and the local process that answers them."""
