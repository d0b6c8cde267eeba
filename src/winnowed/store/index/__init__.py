"""The search index: an in-memory view of a user's entries."""

from winnowed.store.index.cache import IndexCache
from winnowed.store.index.keeper import Keeper
from winnowed.store.index.scope import ScopeIndex

__all__ = ["IndexCache", "Keeper", "ScopeIndex"]
