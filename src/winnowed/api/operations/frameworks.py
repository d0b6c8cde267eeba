"""Frameworks' exact payloads, and the user's projects."""

from winnowed.api.operation import reads, writes
from winnowed.documents import framework_store as exact
from winnowed.upkeep.projects import create_project, list_projects


class PayloadOperations:
    put_payloads = writes(exact.put_payloads)
    renew_payloads = writes(exact.renew_payloads)
    payloads = reads(exact.list_payloads)
    payload_namespaces = reads(exact.payload_namespaces)
    projects = reads(list_projects)
    create_project = writes(create_project)
