"""Work products in conversations: finding them, chaining their versions, and reading them."""

from winnowed.artifacts.revisions import Revisions, plan_revisions, record_revisions

__all__ = ["Revisions", "plan_revisions", "record_revisions"]
