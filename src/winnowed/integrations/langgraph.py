"""A LangGraph store. Values come back exactly as given; what is indexed from them is masked."""

import asyncio
import json
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
    validate_op_namespace,
)

from winnowed.api.internal import internal
from winnowed.brain import Brain
from winnowed.domain.payloads import Payload, PayloadWrite
from winnowed.errors import InputError
from winnowed.integrations.serialising import dump, searchable

_COLLECTION = "langgraph"
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "$gt": operator.gt,
    "$gte": operator.ge,
    "$lt": operator.lt,
    "$lte": operator.le,
}


class WinnowedStore(BaseStore):
    """Pass it to `compile(store=...)`. Searching by meaning needs no embedding set-up."""

    supports_ttl = True

    def __init__(
        self, brain: Brain, *, ttl: TTLConfig | None = None, recall: Iterable[tuple[str, ...]] = ()
    ) -> None:
        """`brain.recall` finds only the values under the namespaces in `recall`.

        A namespace is often all that keeps one person's values from another's.
        """
        prefixes = list(recall)
        if any(isinstance(prefix, str) for prefix in prefixes):
            raise InputError('`recall` is a list of namespaces, such as [("notes",)].')
        self._recalled = tuple(map(_path, prefixes))
        self.brain = brain
        self.ttl_config = ttl

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come first, and then the writes commit together."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op) for op in ops]
        if writes := [_write(op, self._recalled) for op in ops if isinstance(op, PutOp)]:
            internal(self.brain).put_payloads(_COLLECTION, writes)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            found = internal(self.brain).payloads(
                _COLLECTION, _path(op.namespace), key=dump(op.key)
            )
            self._renew(found, op.refresh_ttl)
            return Item(**_fields(found[0])) if found else None
        if isinstance(op, SearchOp):
            found = self._search(op)
            self._renew(found, op.refresh_ttl)
            return [SearchItem(**_fields(payload), score=payload.score) for payload in found]
        return self._namespaces(op) if isinstance(op, ListNamespacesOp) else None

    def _search(self, op: SearchOp) -> list[Payload]:
        prefix = _path(op.namespace_prefix)
        if not op.filter:
            return internal(self.brain).payloads(
                _COLLECTION, prefix, query=op.query, limit=op.limit, offset=op.offset
            )
        wanted = op.filter.items()
        found = internal(self.brain).payloads(_COLLECTION, prefix, query=op.query)
        values = ((payload, json.loads(payload.value)) for payload in found)
        passed = [p for p, value in values if all(_matches(value.get(k), v) for k, v in wanted)]
        return passed[op.offset : op.offset + op.limit]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        every = map(_namespace, internal(self.brain).payload_namespaces(_COLLECTION))
        conditions = op.match_conditions or ()
        found = {one[: op.max_depth] for one in every if all(_fits(one, c) for c in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]

    def _renew(self, found: list[Payload], asked: bool) -> None:
        if asked and (keys := [(p.namespace, p.key) for p in found if p.expires_at]):
            internal(self.brain).renew_payloads(_COLLECTION, keys)


def _path(namespace: tuple[str, ...]) -> str:
    # Labels hold no dots, so the closing one keeps ("a",) from being a prefix of ("ab",).
    return "".join(f"{dump(label)[1:-1]}." for label in namespace)


def _namespace(path: str) -> tuple[str, ...]:
    return tuple(json.loads(f'"{label}"') for label in path.split(".")[:-1])


def _fields(payload: Payload) -> dict[str, Any]:
    return {
        "namespace": _namespace(payload.namespace),
        "key": json.loads(payload.key),
        "value": json.loads(payload.value),
        "created_at": payload.created_at,
        "updated_at": payload.updated_at,
    }


def _write(op: PutOp, recalled: tuple[str, ...]) -> PayloadWrite:
    if op.value is None:
        return PayloadWrite(namespace=_path(op.namespace), key=dump(op.key), value=None)
    value = dict(op.value)
    exact = dump(value)
    if op.index is None:
        texts = ["\n".join(_lines("", value))]
    else:
        texts = [text for path in op.index or () for text in get_text_at_path(value, path)]
    return PayloadWrite(
        namespace=_path(op.namespace),
        key=dump(op.key),
        value=exact,
        index=searchable(texts),
        hidden=not _path(op.namespace).startswith(recalled),
        citation=searchable(["/".join((*op.namespace, op.key))])[0],
        ttl_seconds=None if op.ttl is None else op.ttl * 60,
    )


def _lines(name: str, value: Any) -> Iterator[str]:
    """A value as `name: text` lines, which embed better than its JSON does."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _lines(str(key), item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _lines(name, item)
    elif value is not None:
        yield f"{name}: {value}"


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    start = 0 if condition.match_type == "prefix" else len(namespace) - size
    pairs = zip(condition.path, namespace[start:], strict=False)
    return size <= len(namespace) and all(wanted in ("*", label) for wanted, label in pairs)


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping):
        if any(name.startswith("$") for name in wanted):
            return all(_compare(value, name, bound) for name, bound in wanted.items())
        return isinstance(value, dict) and all(_matches(value.get(k), v) for k, v in wanted.items())
    if isinstance(wanted, list | tuple):
        same_size = isinstance(value, list) and len(value) == len(wanted)
        return same_size and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _compare(value: Any, name: str, bound: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == bound) == (name == "$eq")
    if name not in _ORDERINGS:
        raise InputError(f"Unknown filter {name!r}. Use $eq, $ne, {', '.join(_ORDERINGS)}.")
    try:
        return _ORDERINGS[name](float(value), float(bound))
    except (TypeError, ValueError):
        # Text, such as ISO dates, orders as text. A missing field is in no range.
        both_text = isinstance(value, str) and isinstance(bound, str)
        return both_text and _ORDERINGS[name](value, bound)
