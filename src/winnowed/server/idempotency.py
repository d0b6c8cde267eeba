"""A write that is sent twice under one `Idempotency-Key` happens once, and gets one answer.

Its receipt is inserted inside the write's own transaction, so no crash can part the two.
"""

import hashlib
import hmac
import logging
import secrets
from collections.abc import Callable
from datetime import timedelta

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from winnowed.domain.time import utc_now
from winnowed.errors import ConflictError, InputError, StoreError
from winnowed.server.access import Principal
from winnowed.server.endpoint import Reply
from winnowed.server.problems import StillRunningError
from winnowed.store import receipts
from winnowed.store.database import Database
from winnowed.store.transaction import Transaction

KEPT_FOR = timedelta(hours=24)
PRESUMED_DEAD_AFTER = timedelta(seconds=15)
MAX_KEY_CHARS = 255
NONCE_BYTES = 12
log = logging.getLogger(__name__)

_RUNNING = "A request with this Idempotency-Key is still running. Try again in a second."


class IdempotentWrite:
    def __init__(self, database: Database, principal: Principal, key: str, request: bytes) -> None:
        if not 0 < len(key) <= MAX_KEY_CHARS:
            raise InputError(f"An Idempotency-Key must have 1 to {MAX_KEY_CHARS} characters.")
        self._database, self._tenant = database, principal.grant.tenant
        # The store holds neither input of this, so it cannot read the replies that it keeps.
        seed = hmac.digest(principal.secret.encode(), key.encode(), "sha512")
        self._cipher, self._id = AESGCM(seed[:32]), seed[32:48].hex()
        self._request = hashlib.blake2b(request, key=seed[48:], digest_size=16).hexdigest()
        self._attempt = secrets.token_hex(8)

    def once(self, work: Callable[[], Reply], *, resumable: bool) -> Reply:
        """Do the work, or repeat its answer. The work must call `stamp` in each transaction.

        Work is `resumable` if doing it again after an interruption only completes it.
        """
        with self._database.connect(self._tenant) as connection:
            earlier = receipts.find(connection, self._tenant, self._id)
        if earlier is not None:
            if reply := self._replay(earlier, resumable):
                return reply
            self._settle(receipts.release, earlier.attempt)
        try:
            reply = work()
        except Exception:
            if resumable:
                self._settle(receipts.release, self._attempt)
            raise
        self._settle(receipts.answer, self._attempt, self._seal(reply))
        return reply

    def stamp(self, tx: Transaction) -> None:
        if not receipts.claim(tx, self._id, self._request, self._attempt):
            raise StillRunningError(_RUNNING)

    def _replay(self, earlier: receipts.StoredReceipt, resumable: bool) -> Reply | None:
        if earlier.request != self._request:
            raise InputError("This Idempotency-Key came with another request. Use a new key.")
        if earlier.reply is not None:
            return self._open(earlier.reply)
        if earlier.state == "erased":
            raise ConflictError(
                "This request was applied. Its answer went with a later `forget`; do not resend it."
            )
        if utc_now() - earlier.at < PRESUMED_DEAD_AFTER:
            raise StillRunningError(_RUNNING)
        if not resumable:
            raise ConflictError(
                "This request was applied, but the server lost its answer. Read the record back."
            )
        return None

    def _settle(self, change: Callable[..., None], *details: object) -> None:
        try:
            with self._database.connect(self._tenant, write=True) as connection:
                change(connection, self._tenant, self._id, *details)
        except StoreError as error:
            # The receipt stays as it is, which still keeps the write from happening twice.
            log.error("A receipt could not be updated. %s", error)

    def _seal(self, reply: Reply) -> bytes:
        nonce = secrets.token_bytes(NONCE_BYTES)
        head = f"{reply.status} {reply.location or ''}\n".encode()
        return nonce + self._cipher.encrypt(nonce, head + reply.body, None)

    def _open(self, sealed: bytes) -> Reply:
        plain = self._cipher.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], None)
        head, _, body = plain.partition(b"\n")
        status, _, location = head.decode().partition(" ")
        return Reply(body, int(status), location or None, replayed=True)
