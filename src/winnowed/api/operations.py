"""The table of operations, by area.

Each is given by the address of its function, so that a program imports only those that it calls.
"""

from functools import partial

from winnowed.api.operation import Operation

reads = partial(Operation, writes=False)
writes = partial(Operation, writes=True)
revises = partial(Operation, writes=True, refreshes=True)
local = partial(Operation, writes=True, local=True)


class ConversationOperations:
    """Conversations going in, their jobs, and the record of what became of them."""

    extract = writes("conversations.receiving:extract")
    forget = writes("forget:forget")
    preview = reads("conversations.inspection:preview")
    sessions = reads("conversations.inspection:sessions")
    transcript = reads("conversations.inspection:transcript")
    decisions = reads("conversations.inspection:list_decisions")
    stats = reads("conversations.inspection:stats")
    job = reads("conversations.jobs.reports:job")
    jobs = reads("conversations.jobs.reports:list_jobs")
    retry = writes("conversations.jobs.reports:retry")
    retry_failed = writes("conversations.jobs.reports:retry_failed")


class ExtractionOperations:
    """Tuning the relevance gate."""

    calibrate = reads("upkeep.calibrating:calibrate")


class MemoryOperations:
    """Memories, reviews and entities."""

    remember = writes("write.remembering:remember")
    update = revises("upkeep.editing:update")
    pin = writes("upkeep.editing:pin")
    retract = revises("upkeep.editing:retract")
    withdraw = revises("upkeep.editing:withdraw")
    get = reads("api.lookup:get")
    history = reads("api.lookup:history")
    memories = reads("recall.listing:memories")
    evidence = reads("upkeep.overview:evidence")
    related = reads("recall.related:related")

    reviews = reads("upkeep.reviews:reviews")
    accept = revises("upkeep.reviews:accept")
    reject = revises("upkeep.reviews:reject")
    keep_both = writes("upkeep.reviews:keep_both")
    rescue = writes("upkeep.reviews:rescue")
    changes = reads("upkeep.reviews:changes")
    undo = revises("upkeep.reviews:undo")
    contradictions = reads("write.reconcile.scanning:contradictions")

    entities = reads("recall.entities.browsing:entities")
    entity_memories = reads("recall.entities.browsing:entity_memories")
    memory_entities = reads("recall.entities.mapping:memory_entities")
    graph = reads("recall.entities.browsing:graph")
    merge_entities = writes("upkeep.entities:merge_entities")
    split_entity = writes("upkeep.entities:split_entity")


class LessonOperations:
    """What agents find out."""

    learn = writes("write.lessons.reporting:learn")
    lessons = reads("recall.coding:lessons")
    flag = writes("upkeep.editing:flag")


class RecallOperations:
    """Finding what is stored."""

    recall = reads("recall.operations:recall")
    explain = reads("recall.operations:explain")
    context = reads("recall.operations:context")


class PresentOperations:
    """Who the user is now, and what is open."""

    profile = reads("recall.profile:profile")
    agenda = reads("recall.agenda:agenda")
    end = writes("upkeep.endings:end")
    complete = writes("upkeep.endings:complete")
    cancel = writes("upkeep.endings:cancel")


class AnswerOperations:
    """Answers, and checking them."""

    ask = reads("recall.answers.ask:ask")
    verify = reads("recall.answers.verify:verify")


class EpisodeOperations:
    """Episodes, artifacts and documents."""

    reflect = writes("conversations.closing:reflect")
    reflect_idle = writes("conversations.closing:reflect_idle")
    episodes = reads("episodes.reading:list_episodes")
    artifacts = reads("artifacts.reading:list_artifacts")
    links = reads("api.lookup:links")
    ingest = writes("documents.ingestion:ingest")
    documents = reads("documents.ingestion:list_documents")
    chunks = reads("documents.ingestion:list_chunks")


class UpkeepOperations:
    """The nightly work: consolidation, pages, drift, notes and the store's health."""

    consolidate = writes("api.maintenance.consolidating:consolidate")
    reread = writes("forget.remasking:reread")
    pages = reads("upkeep.pages:list_pages")
    page = reads("upkeep.pages:page")
    drift = writes("upkeep.drift.checks:drift")
    drift_report = reads("upkeep.drift.checks:drift_report")

    sync_notes = local("notes:sync_notes", syncs_notes=True)
    import_notes = local("notes:import_notes")
    maintain = local("api.maintenance.nightly:maintain", syncs_notes=True)
    upgrade = local("upkeep.upgrading.steps:upgrade")
    reembed = local("upkeep.upgrading.steps:reembed")
    doctor = local("api.maintenance.doctor:doctor", syncs_notes=True)


class TransferOperations:
    """Imports and backup."""

    imports = reads("transfer.imports.managing:list_imports")
    undo_import = writes("forget.imports:undo_import")
    redo_import = writes("transfer.imports.managing:redo_import")

    backup = local("transfer.export.backup:backup")


class ProjectOperations:
    """The user's projects."""

    projects = reads("upkeep.projects:list_projects")
    create_project = writes("upkeep.projects:create_project")


class InternalOperations:
    """What only Winnowed's own clients need. They reach these through `winnowed.api.internal`."""

    # The steps of `import_file` and `export_file`.
    match_sessions = reads("transfer.imports.receiving:match_sessions")
    import_messages = writes("transfer.imports.receiving:import_messages")
    import_statement = writes("transfer.imports.receiving:import_statement")
    finish_import = writes("transfer.imports.managing:finish_import")
    export_page = reads("transfer.export.operations:export_page")
    export_snapshot = local("transfer.export.operations:export_snapshot")
    match_records = reads("transfer.export.operations:match_records")
    restore_records = writes("transfer.export.operations:restore_records")
    finish_restore = writes("transfer.export.operations:finish_restore")

    # For the frameworks' adapters.
    put_payloads = writes("documents.framework_store:put_payloads")
    renew_payloads = writes("documents.framework_store:renew_payloads")
    payloads = reads("documents.framework_store:list_payloads")
    payload_namespaces = reads("documents.framework_store:payload_namespaces")

    # For the hooks.
    topics = reads("recall.coding:topics")
    usual_checks = reads("recall.coding:usual_checks")

    # For the console.
    funnel = reads("conversations.inspection:funnel")
    growth = reads("upkeep.overview:growth")
    count_reviews = reads("upkeep.overview:count_reviews")
    count_jobs = reads("upkeep.overview:count_jobs")
    ties = reads("upkeep.overview:ties")
    conversations = reads("conversations.finding:conversations")
    entity_map = reads("recall.entities.mapping:entity_map")


AREAS = (
    ConversationOperations,
    ExtractionOperations,
    MemoryOperations,
    LessonOperations,
    RecallOperations,
    PresentOperations,
    AnswerOperations,
    EpisodeOperations,
    UpkeepOperations,
    TransferOperations,
    ProjectOperations,
)


def operations_of(*areas: type) -> dict[str, Operation]:
    members = (member for area in areas for member in vars(area).values())
    return {member.name: member for member in members if isinstance(member, Operation)}


PUBLIC = operations_of(*AREAS)
INTERNAL = operations_of(InternalOperations)
OPERATIONS = PUBLIC | INTERNAL
