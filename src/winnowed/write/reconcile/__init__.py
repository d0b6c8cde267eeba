"""What becomes of a candidate once it meets the stored memories."""

from winnowed.write.reconcile.briefing import Briefing, brief
from winnowed.write.reconcile.settling import settle

__all__ = ["Briefing", "brief", "settle"]
