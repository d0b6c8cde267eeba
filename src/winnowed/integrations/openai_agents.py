"""A session for the OpenAI Agents SDK: exact history, from which long-term memory is drawn."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from typing import Any

from agents import SessionSettings, TResponseInputItem
from agents.memory import SessionABC

from winnowed.api.internal import internal
from winnowed.brain import Brain
from winnowed.domain.ids import digest, new_id
from winnowed.domain.limits import MAX_TEXT_CHARS
from winnowed.domain.payloads import Payload, PayloadWrite
from winnowed.domain.scope import check_name
from winnowed.errors import ConflictError
from winnowed.integrations.serialising import dump

_COLLECTION = "openai-agents"
_PAGE = 500


class WinnowedSession(SessionABC):
    """Items are kept as given, secrets included. The messages drawn from them are masked."""

    def __init__(
        self,
        brain: Brain,
        session_id: str,
        *,
        session_settings: SessionSettings | Mapping[str, Any] | None = None,
        extract: bool = True,
    ) -> None:
        check_name("session_id", session_id)
        self.brain, self.session_id, self.extract = brain, session_id, extract
        if isinstance(session_settings, Mapping):
            session_settings = SessionSettings().resolve(dict(session_settings))
        self.session_settings = session_settings
        self._namespace = digest(session_id)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        newest = await asyncio.to_thread(self._newest, limit and max(limit, 0))
        return [json.loads(payload.value) for payload in reversed(newest)]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._add, items)

    async def pop_item(self) -> TResponseInputItem | None:
        """Take back the last item, and with it whatever was remembered from it."""
        return await asyncio.to_thread(self._pop)

    async def clear_session(self) -> None:
        """Empty the history. Memories stay; `brain.forget(session_id=...)` erases those too."""
        await asyncio.to_thread(self._clear)

    def _newest(self, limit: int | None) -> list[Payload]:
        return internal(self.brain).payloads(
            _COLLECTION, self._namespace, reverse=True, limit=limit
        )

    def _write(self, key: str, value: str | None, if_version: str | None = None) -> PayloadWrite:
        return PayloadWrite(
            namespace=self._namespace,
            key=key,
            value=value,
            session_id=self.session_id,
            if_version=if_version,
        )

    def _add(self, items: Sequence[Mapping[str, Any]]) -> None:
        keyed = {new_id("item"): item for item in items}
        writes = [self._write(key, dump(item)) for key, item in keyed.items()]
        said = [
            {"role": item["role"], "content": text, "id": key}
            for key, item in keyed.items()
            if (text := _spoken(item))
        ]
        if self.extract and said:
            self.brain.extract(said, session_id=self.session_id, wait=False)
        # Last, so that a call that fails has added nothing to the history, and can be repeated.
        internal(self.brain).put_payloads(_COLLECTION, writes)

    def _pop(self) -> TResponseInputItem | None:
        while found := self._newest(1):
            last = found[0]
            try:
                internal(self.brain).put_payloads(
                    _COLLECTION, [self._write(last.key, None, last.version)]
                )
            except ConflictError:
                continue  # Another caller took that one.
            item: TResponseInputItem = json.loads(last.value)
            if _spoken(item):
                self._forget_message(last.key)
            return item
        return None

    def _forget_message(self, message_id: str) -> None:
        for session in self.brain.sessions(id=self.session_id):
            for start in reversed(range(0, session.message_count, _PAGE)):
                page = self.brain.transcript(self.session_id, start=start, limit=_PAGE)
                if key := next((said.key for said in page if said.id == message_id), None):
                    self.brain.forget(key)
                    return

    def _clear(self) -> None:
        while found := self._newest(_PAGE):
            internal(self.brain).put_payloads(
                _COLLECTION, [self._write(one.key, None) for one in found]
            )


def _spoken(item: Mapping[str, Any]) -> str:
    """What the user or the assistant said in an item. Calls, results and images say nothing."""
    if item.get("role") not in ("user", "assistant"):
        return ""
    content = item.get("content") or ""
    if not isinstance(content, str):
        content = "\n".join(part["text"] for part in content if "text" in part)
    return str(content[:MAX_TEXT_CHARS])
