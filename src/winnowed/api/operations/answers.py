"""Answers, and checking them."""

from winnowed.api.operation import reads
from winnowed.recall.answers import ask as asking
from winnowed.recall.answers import verify as verifying


class AnswerOperations:
    ask = reads(asking.ask)
    verify = reads(verifying.verify)
