"""A dump of mem0: what `get_all` returns, or the records that its migration script writes."""

from collections.abc import Iterator

from winnowed.transfer.importers.json_stream import END, walk
from winnowed.transfer.importers.records import FilePass, ImportedMemory, listing, mapping, string
from winnowed.transfer.importers.sources import SourceFile

_LISTS = ("results", "records", "memories")
_CARRIED = ("agent_id", "run_id", "actor_id", "attributed_to", "expiration_date")


def recognises(paths: set[str]) -> bool:
    signs = ("memory", "records.payload.data", "records.data", *(f"{key}.memory" for key in _LISTS))
    return (not paths.isdisjoint(signs) and "role" not in paths) or {"memory", "hash"} <= paths


def read(source: SourceFile, reading: FilePass) -> Iterator[ImportedMemory]:
    for record in _records(source, reading):
        fields = {**record, **mapping(record.get("payload"))}
        text = string(fields.get("memory") or fields.get("data")).strip()
        if not text:
            reading.damaged["record with no memory"] += 1
            continue
        if fields.get("role") == "assistant":
            reading.ignored["message of the assistant"] += 1
            continue
        carried = {key: fields[key] for key in _CARRIED if fields.get(key)}
        origin = {"mem0_id": string(fields["id"])} if fields.get("id") else {}
        yield ImportedMemory(
            text=text,
            at=reading.time(fields.get("updated_at") or fields.get("created_at")),
            user=string(fields.get("user_id")) or None,
            agent=string(fields.get("agent_id")) or None,
            tags=tuple(filter(None, map(string, listing(fields.get("categories"))))),
            metadata={**mapping(fields.get("metadata")), **carried, **origin},
        )


def _records(source: SourceFile, reading: FilePass) -> Iterator[dict[str, object]]:
    """The items of a list, bare or wrapped, or top-level objects as JSON Lines has them."""
    rest: dict[str, object] = {}
    for path, value in walk(source, ("", *_LISTS)):
        if path == "item" or path.endswith(".item"):
            yield dict(mapping(value))
        elif value is not END:
            rest[path] = value
        elif not path:
            if "memory" in rest:
                yield rest
            elif rest.get("next"):
                reading.damaged["page of a longer list: import the other pages too"] += 1
            rest = {}
