"""The nightly work: consolidation, pages, drift, notes and the store's health."""

from winnowed import notes
from winnowed.api.maintenance import consolidating, nightly
from winnowed.api.maintenance import doctor as health
from winnowed.api.operation import local, reads, writes
from winnowed.forget import remasking
from winnowed.upkeep import pages as page_reading
from winnowed.upkeep import upgrading
from winnowed.upkeep.drift import checks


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
