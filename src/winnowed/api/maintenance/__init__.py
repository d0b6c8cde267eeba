"""Operations on a whole store, which call on erasure, notes and upkeep in turn."""
