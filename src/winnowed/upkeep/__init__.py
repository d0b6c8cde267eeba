"""What is done to memories after they are written: edits, reviews, compaction, drift, upgrades."""
