"""Finding what is stored."""

from winnowed.api.operation import reads
from winnowed.recall import operations


class RecallOperations:
    recall = reads(operations.recall)
    explain = reads(operations.explain)
    context = reads(operations.context)
