"""What only Winnowed's own clients need. They reach these through `winnowed.api.internal`."""

from winnowed.api.operation import local, reads, writes
from winnowed.conversations import finding, inspection
from winnowed.documents import framework_store as exact
from winnowed.recall import coding
from winnowed.recall.entities import mapping
from winnowed.transfer.export import operations as exports
from winnowed.transfer.imports import managing, receiving
from winnowed.upkeep import overview


class InternalOperations:
    # The steps of `import_file` and `export_file`.
    match_sessions = reads(receiving.match_sessions)
    import_messages = writes(receiving.import_messages)
    import_statement = writes(receiving.import_statement)
    finish_import = writes(managing.finish_import)
    export_page = reads(exports.export_page)
    export_snapshot = local(exports.export_snapshot)
    match_records = reads(exports.match_records)
    restore_records = writes(exports.restore_records)
    finish_restore = writes(exports.finish_restore)

    # For the frameworks' adapters.
    put_payloads = writes(exact.put_payloads)
    renew_payloads = writes(exact.renew_payloads)
    payloads = reads(exact.list_payloads)
    payload_namespaces = reads(exact.payload_namespaces)

    # For the hooks.
    topics = reads(coding.topics)
    usual_checks = reads(coding.usual_checks)

    # For the console.
    funnel = reads(inspection.funnel)
    growth = reads(overview.growth)
    count_reviews = reads(overview.count_reviews)
    count_jobs = reads(overview.count_jobs)
    ties = reads(overview.ties)
    conversations = reads(finding.conversations)
    entity_map = reads(mapping.entity_map)
