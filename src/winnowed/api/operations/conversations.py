"""Conversations going in, their jobs, and the record of what became of them."""

from winnowed import forget as forgetting
from winnowed.api.operation import reads, writes
from winnowed.conversations import inspection, receiving
from winnowed.conversations.jobs import reports


class ConversationOperations:
    extract = writes(receiving.extract)
    forget = writes(forgetting.forget)
    preview = reads(inspection.preview)
    sessions = reads(inspection.sessions)
    transcript = reads(inspection.transcript)
    decisions = reads(inspection.list_decisions)
    stats = reads(inspection.stats)
    job = reads(reports.job)
    jobs = reads(reports.list_jobs)
    retry = writes(reports.retry)
    retry_failed = writes(reports.retry_failed)
