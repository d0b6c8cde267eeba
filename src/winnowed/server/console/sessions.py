"""Signing a browser in.

A session has two halves. The cookie holds the secret that was shown, encrypted. The page holds the
token that decrypts it, and sends that in a header. A forged request has no token, and nor has
another program on this host, to which browsers also send the cookie. The server stores only
sign-outs, so a session works on every server of a store until then, or until its key is revoked.
"""

import secrets
import threading
from base64 import urlsafe_b64decode
from collections.abc import Callable
from dataclasses import asdict
from datetime import timedelta

from cryptography.fernet import Fernet, InvalidToken
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from winnowed.domain.access import Grant
from winnowed.domain.ids import digest
from winnowed.domain.scope import Scope
from winnowed.domain.scoring import HALF_LIFE_DAYS
from winnowed.errors import AccessError
from winnowed.server.access import Principal, shown_key
from winnowed.server.problems import UnknownCallerError
from winnowed.server.service import Service
from winnowed.store import conversations, entries, keys, sign_outs
from winnowed.store.transaction import Transaction

TOKEN_HEADER = "x-winnowed-token"
CODE_HEADER = "x-winnowed-code"
LIFETIME_SECONDS = int(timedelta(days=7).total_seconds())
OWNER_MAX_BODY = 4 * 2**30
"""Whoever started `winnowed ui` may upload a whole account's export."""


class Owner:
    """The person who started this process, let in by a link that works once."""

    def __init__(self, scope: Scope, announce: Callable[[str], None]) -> None:
        """`announce` is told each new code: one is made whenever the last is used."""
        grant = Grant(tenant=scope.tenant, max_body=OWNER_MAX_BODY)
        self.principal = Principal("console", grant, secrets.token_urlsafe())
        self.scope, self.code = scope, secrets.token_urlsafe()
        self._announce, self._lock = announce, threading.Lock()

    def redeem(self, code: str) -> Principal | None:
        with self._lock:
            if not _same(code, self.code):
                return None
            self.code = secrets.token_urlsafe()
            self._announce(self.code)
        return self.principal


class Sessions:
    def __init__(self, service: Service) -> None:
        self.owner: Owner | None = None
        self._service = service

    def authenticate(self, request: Request) -> Principal | None:
        sealed = request.cookies.get(_cookie_name(request))
        if sealed is None:
            return None
        _refuse_other_sites(request)
        try:
            token = Fernet(request.headers.get(TOKEN_HEADER, ""))
            secret = token.decrypt(sealed, LIFETIME_SECONDS).decode()
        except (InvalidToken, ValueError):
            return None
        if self.owner and _same(secret, self.owner.principal.secret):
            principal = self.owner.principal
        elif key := keys.by_secret(self._service.database, secret):
            principal = Principal.of(key, secret)
        else:
            return None
        ended = sign_outs.has_ended(self._service.database, principal.grant.tenant, _id_of(request))
        return None if ended else principal

    async def respond(self, request: Request) -> Response:
        _refuse_other_sites(request)
        handler = {"POST": self._begin, "DELETE": self._end}.get(request.method, self._describe)
        return await self._service.on_thread(handler, request)

    def _begin(self, request: Request) -> Response:
        principal: Principal | None = None
        if shown_key(request) is not None:
            principal = self._service.authenticate(request)
        elif self.owner:
            principal = self.owner.redeem(request.headers.get(CODE_HEADER, ""))
        if principal is None:
            raise UnknownCallerError(
                "This link has been used, or is from an earlier run. "
                "Open the last one that `winnowed ui` printed."
            )
        token = Fernet.generate_key()
        response = JSONResponse({"token": token.decode()})
        response.set_cookie(
            _cookie_name(request),
            Fernet(token).encrypt(principal.secret.encode()).decode(),
            max_age=None if self.owner else LIFETIME_SECONDS,
            httponly=True,
            samesite="strict",
            # Behind a proxy, only the page's own address says whether it is served securely.
            secure=request.headers.get("origin", str(request.url)).startswith("https:"),
        )
        return response

    def _end(self, request: Request) -> Response:
        if principal := self.authenticate(request):
            lifetime = timedelta(seconds=LIFETIME_SECONDS)
            sign_outs.record(
                self._service.database, principal.grant.tenant, _id_of(request), lifetime
            )
        response = Response(status_code=204)
        response.delete_cookie(_cookie_name(request), httponly=True, samesite="strict")
        return response

    def _describe(self, request: Request) -> Response:
        principal = self.authenticate(request)
        described = {
            "local": self.owner is not None,
            "grant": principal and principal.grant,
            "scope": principal and self._first_scope(principal),
            "half_life_days": HALF_LIFE_DAYS,
        }
        return Response(to_json(described), media_type="application/json")

    def _first_scope(self, principal: Principal) -> dict[str, str | None] | None:
        """Where a sign-in begins. None if the person must choose, among several users."""
        grant = principal.grant
        is_owner = self.owner is not None and principal is self.owner.principal
        scope = self.owner.scope if self.owner and is_owner else Scope(grant.tenant)
        if grant.user_id is not None:
            scope = Scope(grant.tenant, grant.user_id)
        elif grant.spaces:
            scope = scope.in_space(grant.spaces[0])
        elif scope == Scope(grant.tenant):
            with self._service.database.connect(grant.tenant) as connection:
                held = entries.holders(connection, grant.tenant, "", 2)
                is_used = conversations.holds_any(Transaction(connection, scope))
            if len(held) > 1 and not is_used:
                return None
            scope = held[0] if held and not is_used else scope
        return asdict(scope) | ({"user_id": None, "space": scope.space} if scope.space else {})


def _refuse_other_sites(request: Request) -> None:
    """Sites that may call the API with a key of their own may still not use a session."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise AccessError("Only the console's own pages may use its session. Send an API key.")


def _id_of(request: Request) -> str:
    """Of the token's bytes, since base64 can spell them in many ways."""
    return digest(urlsafe_b64decode(request.headers[TOKEN_HEADER]).hex())


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, so two consoles on one host need two names."""
    return f"winnowed-{digest(request.headers.get('host'))[:8]}"


def _same(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(), expected.encode())
