"""Imports and backup."""

from winnowed.api.operation import local, reads, writes
from winnowed.forget import imports as undoing
from winnowed.transfer.export import backup as backups
from winnowed.transfer.imports import managing


class ExchangeOperations:
    imports = reads(managing.list_imports)
    undo_import = writes(undoing.undo_import)
    redo_import = writes(managing.redo_import)

    backup = local(backups.backup)
