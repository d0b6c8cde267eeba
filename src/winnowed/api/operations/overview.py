"""Looking a brain over."""

from winnowed.api.operation import reads
from winnowed.conversations import finding
from winnowed.recall.entities import mapping
from winnowed.upkeep import overview


class OverviewOperations:
    growth = reads(overview.growth)
    evidence = reads(overview.evidence)
    count_reviews = reads(overview.count_reviews)
    count_jobs = reads(overview.count_jobs)
    ties = reads(overview.ties)
    conversations = reads(finding.conversations)
    memory_entities = reads(mapping.memory_entities)
    entity_map = reads(mapping.entity_map)
