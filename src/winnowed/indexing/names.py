"""Keep entities' aliases in step with the names that memories give them."""

from collections.abc import Iterable

from winnowed.domain.entities import Entity
from winnowed.store import entities
from winnowed.store.entities import AliasKey
from winnowed.store.transaction import Transaction, in_chunks
from winnowed.text.aliases import keys_of, possible_keys

_QUERY_CHARS = 2_000


def aliases_for(entity_id: str, names: Iterable[str]) -> list[AliasKey]:
    return [AliasKey(key, entity_id, name) for key, name in keys_of(names).items()]


def entities_named_in(tx: Transaction, query: str) -> list[Entity]:
    return entities.called(tx, possible_keys(query[:_QUERY_CHARS]))


def rebuild_names(tx: Transaction, entity_ids: Iterable[str]) -> None:
    """Make the aliases of entities those that their mentions use. One with none is deleted."""
    for chunk in in_chunks(entity_ids):
        used = entities.names_mentioned(tx, chunk)
        aliases = [alias for id, names in used.items() for alias in aliases_for(id, names)]
        entities.replace_aliases(tx, chunk, aliases)
        for entity in entities.by_ids(tx, chunk):
            if entity.name not in used[entity.id]:
                entities.describe(tx, entity.id, max(used[entity.id], key=len), entity.kind)
