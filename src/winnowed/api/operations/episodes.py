"""Episodes, artifacts and documents."""

from winnowed.api import lookup
from winnowed.api.operation import reads, writes
from winnowed.artifacts.reading import list_artifacts
from winnowed.conversations import closing
from winnowed.documents import ingestion
from winnowed.episodes.reading import list_episodes


class EpisodeOperations:
    reflect = writes(closing.reflect)
    reflect_idle = writes(closing.reflect_idle)
    episodes = reads(list_episodes)
    artifacts = reads(list_artifacts)
    links = reads(lookup.links)
    ingest = writes(ingestion.ingest)
    documents = reads(ingestion.list_documents)
    chunks = reads(ingestion.list_chunks)
