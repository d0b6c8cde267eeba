"""Rates for each key, and usage and quotas for each tenant."""

import math
import threading
import time
from collections import Counter, OrderedDict

from winnowed.domain.access import Quota, Usage
from winnowed.domain.time import utc_now
from winnowed.errors import RateLimitError, StoreError
from winnowed.server.problems import TooFastError
from winnowed.store import audit
from winnowed.store.database import Database

MAX_BUCKETS = 100_000


class RateLimiter:
    """A token bucket for each key, which holds one minute's requests."""

    def __init__(self) -> None:
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def admit(self, key_id: str, per_minute: int) -> None:
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.pop(key_id, (per_minute, now))
            tokens = min(per_minute, tokens + (now - then) * per_minute / 60)
            self._buckets[key_id] = (tokens - 1 if tokens >= 1 else tokens, now)
            if len(self._buckets) > MAX_BUCKETS:
                self._buckets.popitem(last=False)
        if tokens < 1:
            wait = math.ceil((1 - tokens) * 60 / per_minute)
            message = f"This key may make {per_minute:,} requests a minute. Try again in {wait} s."
            raise TooFastError(message, wait)


class Meter:
    """Counts calls in memory and adds them to the store now and then, so a read writes nothing."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        """Guards changes to the three counts below."""
        self._requests: Counter[tuple[str, str, str]] = Counter()
        self._bytes: Counter[tuple[str, str, str]] = Counter()
        self._month: dict[str, tuple[int, int]] = {}
        """Requests and bytes so far, of tenants with a quota that called since the last flush."""

    def check(self, tenant: str, quota: Quota, size: int) -> None:
        if quota.requests is None and quota.bytes is None:
            return
        requests, written = self._month.get(tenant) or self._load(tenant)
        if quota.requests is not None and requests >= quota.requests:
            spent = f"{quota.requests:,} requests"
        elif quota.bytes is not None and size and written + size > quota.bytes:
            spent = f"{quota.bytes:,} written bytes"
        else:
            return
        raise RateLimitError(
            f"This would pass the tenant's quota of {spent} a month. Ask the operator to raise it."
        )

    def count(self, tenant: str, operation: str, size: int) -> None:
        item = (tenant, utc_now().date().isoformat(), operation)
        with self._lock:
            self._requests[item] += 1
            self._bytes[item] += size
            if known := self._month.get(tenant):
                self._month[tenant] = (known[0] + 1, known[1] + size)

    def flush(self) -> None:
        with self._lock:
            requests, sizes = self._requests, self._bytes
            self._requests, self._bytes = Counter(), Counter()
        counts = [(i[0], Usage(i[1], i[2], count, sizes[i])) for i, count in requests.items()]
        try:
            if counts:
                with self._database.connect(write=True) as connection:
                    audit.add_usage(connection, counts)
        except StoreError:
            with self._lock:
                self._requests.update(requests)
                self._bytes.update(sizes)
            raise
        with self._lock:
            self._month.clear()

    def _load(self, tenant: str) -> tuple[int, int]:
        with self._database.connect(tenant) as connection:
            requests, size = audit.totals_since(connection, tenant, first_of_month())
        with self._lock:
            requests += sum(n for item, n in self._requests.items() if item[0] == tenant)
            size += sum(n for item, n in self._bytes.items() if item[0] == tenant)
            return self._month.setdefault(tenant, (requests, size))


def first_of_month() -> str:
    return utc_now().date().replace(day=1).isoformat()
