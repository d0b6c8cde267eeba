"""What becomes of a candidate once it meets the stored memories."""

from winnowed.write.reconcile.settling import read_ahead, settle

__all__ = ["read_ahead", "settle"]
