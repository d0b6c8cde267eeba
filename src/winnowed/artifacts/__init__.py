"""Work products in conversations: finding them, chaining their versions, and reading them."""

from winnowed.artifacts.revisions import ArtifactRevisions, plan_revisions, record_revisions

__all__ = ["ArtifactRevisions", "plan_revisions", "record_revisions"]
