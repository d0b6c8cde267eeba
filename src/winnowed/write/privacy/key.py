"""The key behind traces. It is never in the store, so a copy of the store cannot test a guess."""

import hashlib
import json
import logging
import os
import secrets
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from platformdirs import user_state_path

from winnowed.config import Settings
from winnowed.domain.scope import Scope

_KEY_BYTES = 32
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TraceKey:
    secret: bytes = field(repr=False)

    @property
    def id(self) -> str:
        return self.tag("")

    def tag(self, text: str) -> str:
        return hashlib.blake2b(text.encode(), key=self.secret, digest_size=8).hexdigest()


def trace_key(settings: Settings, scope: Scope) -> TraceKey:
    """Each user has their own, so that equal values of two users do not look alike."""
    given = settings.trace_key
    # Not "winnowed": on macOS and Windows that would be the default store's own folder.
    root = given.get_secret_value().encode() if given else _kept_in(user_state_path("winnowed-key"))
    user = json.dumps([scope.tenant, scope.user_id]).encode()
    return TraceKey(hashlib.blake2b(user + root).digest())


@cache
def _kept_in(folder: Path) -> bytes:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(folder / "trace.key", "a+b", opener=_owner_only) as file:
            # Processes that start together each append a key, and all read the first.
            if file.tell() < _KEY_BYTES:
                file.write(secrets.token_bytes(_KEY_BYTES))
            file.seek(0)
            return file.read(_KEY_BYTES)
    except OSError as error:
        _log.warning(
            "Cannot keep a key in %s (%s), so this process uses one of its own, and others will "
            "mask more than they need to. Set WINNOWED_TRACE_KEY.",
            folder,
            error.strerror,
        )
        return secrets.token_bytes(_KEY_BYTES)


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
