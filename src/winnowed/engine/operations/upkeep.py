"""The nightly work: consolidation, pages, drift, notes and the store's health."""

from winnowed.engine import consolidating, nightly
from winnowed.engine.operation import local, reads, writes
from winnowed.exchange import notes
from winnowed.forget import remasking
from winnowed.lifecycle import doctor as health
from winnowed.lifecycle import pages as page_reading
from winnowed.lifecycle import upgrading
from winnowed.lifecycle.drift import checks


class UpkeepOperations:
    consolidate = writes(consolidating.consolidate)
    reread = writes(remasking.reread)
    pages = reads(page_reading.list_pages)
    page = reads(page_reading.page)
    drift = writes(checks.drift)
    drift_report = reads(checks.drift_report)

    sync_notes = local(notes.sync_notes, syncs_notes=True)
    import_notes = local(notes.import_notes)
    maintain = local(nightly.maintain, syncs_notes=True)
    upgrade = local(upgrading.upgrade)
    reembed = local(upgrading.reembed)
    doctor = local(health.doctor, syncs_notes=True)
