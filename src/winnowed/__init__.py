"""Long-term memory for AI agents that keeps the signal and refuses the junk."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from winnowed.collector import collector_paused
from winnowed.errors import (
    AccessError,
    ConfigError,
    ConflictError,
    InputError,
    LimitError,
    LLMError,
    ModelError,
    NotFoundError,
    RateLimitError,
    RemoteError,
    StoreError,
    WinnowedError,
)

if TYPE_CHECKING:
    from winnowed.brain import AsyncBrain, Brain
    from winnowed.domain.agenda import Agenda
    from winnowed.domain.hits import Context, Hit
    from winnowed.domain.memory import Memory
    from winnowed.domain.profile import Profile
    from winnowed.domain.reports import Fate, Job

# ONNX Runtime and the hub's client report their use, and read these only as they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Loaded on first use, so that `winnowed --help` and the hooks do not import the engine.
_LAZY = {
    "Agenda": "domain.agenda",
    "AsyncBrain": "brain",
    "Brain": "brain",
    "Context": "domain.hits",
    "Fate": "domain.reports",
    "Hit": "domain.hits",
    "Job": "domain.reports",
    "Memory": "domain.memory",
    "Profile": "domain.profile",
}

__all__ = [
    "AccessError",
    "Agenda",
    "AsyncBrain",
    "Brain",
    "ConfigError",
    "ConflictError",
    "Context",
    "Fate",
    "Hit",
    "InputError",
    "Job",
    "LLMError",
    "LimitError",
    "Memory",
    "ModelError",
    "NotFoundError",
    "Profile",
    "RateLimitError",
    "RemoteError",
    "StoreError",
    "WinnowedError",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with collector_paused():
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
