"""What is done to memories after they are written: compaction, drift, rereading, upgrades."""
