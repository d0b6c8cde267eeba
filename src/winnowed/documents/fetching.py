"""Fetch a URL within limits of size and time, and only from the public internet."""

import socket
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from winnowed.documents.content import check_size, decoded
from winnowed.documents.sources import DocumentSource
from winnowed.domain.documents import FETCH_SECONDS, MAX_DOCUMENT_BYTES, Format
from winnowed.errors import InputError, LimitError

MAX_REDIRECTS = 5
_FORMATS: dict[str, Format] = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/markdown": "markdown",
    "application/json": "json",
    "application/pdf": "pdf",
}
_NAT64 = ip_network("64:ff9b::/96")


def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchRules:
    max_bytes: int = MAX_DOCUMENT_BYTES
    timeout: float = FETCH_SECONDS
    """Seconds for the whole fetch, with its redirects."""
    allow: Sequence[str] = ()
    """Private networks that may be reached, such as "10.2.0.0/16"."""
    resolver: Callable[[str], Sequence[str]] = resolve


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by what it wraps."""
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if wrapped := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(wrapped)
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def fetch(url: str, rules: FetchRules | None = None) -> DocumentSource:
    rules = rules or FetchRules()
    deadline = time.monotonic() + rules.timeout
    try:
        target = first = httpx.URL(url)
        name = str(first.copy_with(userinfo=b"", fragment=None))
        for _ in range(MAX_REDIRECTS + 1):
            with _get(target, _checked_addresses(target, rules), deadline) as response:
                if response.has_redirect_location:
                    target = target.join(response.headers["location"])
                    continue
                source = _read(response, name, rules.max_bytes)
            # A body with no stated length ends without an error when it is cut off.
            if time.monotonic() >= deadline:
                raise httpx.ReadTimeout("cut off")
            return source
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
        if isinstance(error, httpx.TimeoutException) or time.monotonic() >= deadline:
            raise LimitError(
                f"The page took more than {rules.timeout:g} seconds. Download it, and ingest the "
                "file."
            ) from error
        raise InputError(f"Cannot fetch the URL: {error}. Check the address.") from error
    raise InputError(f"The URL redirects more than {MAX_REDIRECTS} times. Give its final address.")


def _checked_addresses(url: httpx.URL, rules: FetchRules) -> Sequence[str]:
    if url.scheme not in ("http", "https") or not url.host:
        raise InputError("Only http and https URLs can be fetched. Give the whole address.")
    host = url.raw_host.decode()
    try:
        allowed = [ip_network(network, strict=False) for network in rules.allow]
    except ValueError as error:
        raise InputError(f"Bad network to allow: {error}. Write it like 10.2.0.0/16.") from None
    addresses = rules.resolver(host)
    if not addresses:
        raise InputError(f"{host} has no address. Check the URL.")
    for address in map(ip_address, addresses):
        if not is_public(address) and not any(address in network for network in allowed):
            raise InputError(
                f"{host} is at {address}, which is not a public address. To fetch from a private "
                "network on purpose, allow that network."
            )
    return addresses


@contextmanager
def _get(url: httpx.URL, addresses: Sequence[str], deadline: float) -> Iterator[httpx.Response]:
    """Connect to an address that was checked, so that a second lookup cannot change it."""
    headers = {"Host": url.netloc.decode(), "Accept-Encoding": "gzip", "User-Agent": "winnowed"}
    # No proxy from the environment: it would look the name up again.
    with _cut_off_at(deadline) as trace, httpx.Client(trust_env=False) as client:
        for tries_left, address in zip(range(len(addresses), 0, -1), addresses, strict=True):
            left = max(deadline - time.monotonic(), 0.001)
            request = client.build_request(
                "GET",
                url.copy_with(host=address),
                headers=headers,
                timeout=httpx.Timeout(left, connect=left / tries_left),
                extensions={"sni_hostname": url.raw_host.decode(), "trace": trace},
            )
            try:
                response = client.send(request, stream=True)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if tries_left == 1:
                    raise
            else:
                yield response
                return


@contextmanager
def _cut_off_at(deadline: float) -> Iterator[Callable[[str, dict[str, Any]], None]]:
    """httpx times each read, so a server that drips bytes could hold it for ever."""
    sockets: list[socket.socket] = []

    def trace(event: str, details: dict[str, Any]) -> None:
        if event == "connection.connect_tcp.complete":
            sockets.append(details["return_value"].get_extra_info("socket").dup())

    def cut_off() -> None:
        for each in sockets:
            with suppress(OSError):  # The peer has already closed it.
                each.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(deadline - time.monotonic(), cut_off)
    timer.start()
    try:
        yield trace
    finally:
        timer.cancel()
        timer.join()
        for each in sockets:
            each.close()


def _read(response: httpx.Response, name: str, limit: int) -> DocumentSource:
    if not response.is_success:
        raise InputError(f"The server answered {response.status_code}. Check the address.")
    coding = response.headers.get("content-encoding", "identity").lower()
    if coding not in ("identity", "gzip"):
        raise InputError("The server used an encoding that was not asked for. Download the file.")
    # httpx would inflate a whole read at once, however far past the limit that went.
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16) if coding == "gzip" else None
    body = bytearray()
    for piece in response.iter_raw():
        body += inflater.decompress(piece, limit + 1) if inflater else piece
        check_size(max(len(body), response.num_bytes_downloaded), limit)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    content, charset = bytes(body), response.charset_encoding
    if charset and not content.startswith(b"%PDF-"):
        content = decoded(content, charset).encode()
    return DocumentSource(name, content, _FORMATS.get(media_type))
