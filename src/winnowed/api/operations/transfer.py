"""Imports, export and backup. `import_file` and `export_file` are built on these."""

from winnowed.api.operation import local, reads, writes
from winnowed.forget import imports as undoing
from winnowed.transfer.export import backup as backups
from winnowed.transfer.export import operations
from winnowed.transfer.imports import managing, receiving


class ExchangeOperations:
    imports = reads(managing.list_imports)
    undo_import = writes(undoing.undo_import)
    redo_import = writes(managing.redo_import)
    match_sessions = reads(receiving.match_sessions)
    import_messages = writes(receiving.import_messages)
    import_statement = writes(receiving.import_statement)
    finish_import = writes(managing.finish_import)

    export_page = reads(operations.export_page)
    export_snapshot = local(operations.export_snapshot)
    match_records = reads(operations.match_records)
    restore_records = writes(operations.restore_records)
    finish_restore = writes(operations.finish_restore)
    backup = local(backups.backup)
