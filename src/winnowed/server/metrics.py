"""Prometheus metrics. No label names a tenant or a user."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from winnowed.domain.time import utc_now
from winnowed.store import jobs
from winnowed.store.database import Database

_BUCKETS = (0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6, 1.5, 5, 20, 60)


class Metrics:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "winnowed_requests", "Requests answered.", ("route", "status"), registry=registry
        )
        self._seconds = Histogram(
            "winnowed_request_seconds",
            "Time to answer a request.",
            ("route",),
            buckets=_BUCKETS,
            registry=registry,
        )
        self._open = Gauge("winnowed_open_jobs", "Jobs queued or running.", registry=registry)
        self._oldest = Gauge(
            "winnowed_oldest_job_seconds", "Age of the oldest open job.", registry=registry
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)

    def render(self) -> bytes:
        with self._database.connect() as connection:
            count, oldest = jobs.backlog(connection)
        self._open.set(count)
        self._oldest.set((utc_now() - oldest).total_seconds() if oldest else 0)
        return generate_latest(self._registry)
