"""Find any record by its id, and follow the links between records."""

from winnowed.artifacts.reading import artifact_history, get_artifact, visible_versions
from winnowed.domain.artifacts import Artifact
from winnowed.domain.documents import Chunk, Document
from winnowed.domain.episodes import Episode, Links
from winnowed.domain.memory import Memory
from winnowed.episodes.reading import get_episode
from winnowed.recall import listing
from winnowed.store import artifacts, documents, episodes
from winnowed.upkeep.refreshing import owns_id
from winnowed.workspace import Workspace

Record = Memory | Artifact | Episode | Document | Chunk


def get(workspace: Workspace, id: str) -> Record:
    """A memory, artifact version, episode, document or chunk."""
    if not owns_id(id):
        return listing.get(workspace, id)
    with workspace.read() as tx:
        if id.startswith("art_"):
            return get_artifact(tx, id)
        if id.startswith("epi_"):
            return get_episode(tx, id)
        return documents.get(tx, id) if id.startswith("doc_") else documents.get_chunk(tx, id)


def history(workspace: Workspace, id: str) -> list[Record]:
    """All versions of a memory or an artifact, oldest first. Other records have just one."""
    if id.startswith("art_"):
        with workspace.read() as tx:
            return [*artifact_history(tx, id)]
    return [get(workspace, id)] if owns_id(id) else [*listing.history(workspace, id)]


def links(workspace: Workspace, id: str) -> Links:
    """The memories, episodes and artifact versions that a record is linked to."""
    match get(workspace, id):
        case Episode() as episode:
            return Links(episode.memory_ids, (), episode.artifact_ids)
        case Artifact() as artifact:
            return Links(artifact.memory_ids, artifact.episode_ids, ())
        case Memory() as memory:
            return _links_of(workspace, memory)
    return Links()


def _links_of(workspace: Workspace, memory: Memory) -> Links:
    with workspace.read() as tx:
        mentions = artifacts.mentions_in(tx, {source.message_key for source in memory.sources})
        shaped = visible_versions(tx, (each for each in mentions if each.action != "refers"))
        found = episodes.ids_in_sessions(tx, (source.session_id for source in memory.sources))
    episode_ids = tuple(each for ids in found.values() for each in ids)
    return Links((), episode_ids, tuple(version.id for version in shaped))
