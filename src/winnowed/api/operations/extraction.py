"""Tuning the relevance gate."""

from winnowed.api.operation import reads
from winnowed.upkeep import calibrating


class ExtractionOperations:
    calibrate = reads(calibrating.calibrate)
