"""Every name here resolves, through a stand-in, to the test's own server."""

import gzip
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest

from winnowed import InputError, LimitError
from winnowed.documents.fetching import FetchRules, fetch, is_public

OPEN, CLOSED = "127.0.0.1", "127.0.0.2"


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.headers["Host"], self.path))
        with suppress(ConnectionError):
            if self.path.startswith("/to/"):
                self.reply(302, b"", {"Location": self.path.removeprefix("/to/")})
            elif self.path == "/loop":
                self.reply(302, b"", {"Location": "/loop"})
            elif self.path == "/packed":
                self.reply(200, gzip.compress(b"a" * 1_000_000), {"Content-Encoding": "gzip"})
            elif self.path.startswith("/drip"):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + b"\r\n" * self.path.endswith("body"))
                for _ in range(200):
                    self.wfile.write(b"x")
                    time.sleep(0.05)
            else:
                page = "<h1>Café</h1><p>Open until nine.</p>".encode("latin-1")
                self.reply(200, page, {"Content-Type": "text/html; charset=iso-8859-1"})

    def reply(self, status, body, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        pass


def serve(address):
    with ThreadingHTTPServer((address, 0), Site) as server:
        server.seen, server.url = [], f"http://site.test:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def site():
    yield from serve(OPEN)


@pytest.fixture
def inner():
    yield from serve(CLOSED)


def stand_in(host):
    return {"site.test": [OPEN], "inner.test": [CLOSED]}[host]


def rules(**more):
    return FetchRules(**{"resolver": stand_in, "allow": [OPEN], **more})


def test_a_page_is_fetched_from_the_checked_address_under_its_own_name(site):
    fetch(f"{site.url}/to//page", rules())
    assert site.seen[-1] == (f"site.test:{site.server_port}", "/page")


def test_a_page_on_an_allowed_network_is_ingested(brain, site):
    result = brain.ingest_url(f"http://{OPEN}:{site.server_port}/to//page", allow=[OPEN])
    assert (result.document.title, result.document.format) == ("Café", "html")


def test_loopback_is_refused_by_default(site):
    with pytest.raises(InputError, match="not a public address"):
        fetch(site.url, FetchRules(resolver=stand_in))
    assert site.seen == []


def test_a_redirect_to_a_private_address_is_refused(site, inner):
    with pytest.raises(InputError, match="not a public address"):
        fetch(f"{site.url}/to/http://inner.test:{inner.server_port}/", rules())
    assert inner.seen == []


def test_a_name_is_looked_up_once_for_each_request(site):
    answers = iter([[OPEN]])
    assert b"nine" in fetch(site.url, rules(resolver=lambda host: next(answers))).content


@pytest.mark.parametrize(
    ("path", "cause"), [("/loop", "redirects"), ("/to/ftp://site.test/", "http")]
)
def test_bad_redirects_are_refused(site, path, cause):
    with pytest.raises(InputError, match=cause):
        fetch(site.url + path, rules())


@pytest.mark.parametrize(("path", "limit"), [("/page", 10), ("/packed", 50_000)])
def test_size_is_capped_before_and_after_inflating(site, path, limit):
    with pytest.raises(LimitError, match="bytes"):
        fetch(site.url + path, rules(max_bytes=limit))


@pytest.mark.parametrize("path", ["/drip-headers", "/drip-body"])
def test_a_server_that_drips_is_cut_off(site, path):
    with pytest.raises(LimitError, match="seconds"):
        fetch(site.url + path, rules(timeout=0.6))


def test_addresses_are_classified_without_connecting():
    private = "10.1.2.3 192.168.0.9 100.64.0.1 169.254.7.7 0.0.0.0 224.0.0.9 ::1 fd00::7 fe80::7"
    wrapped = "::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203::1"
    assert not any(is_public(ip_address(each)) for each in f"{private} {wrapped}".split())
    assert all(is_public(ip_address(each)) for each in ("93.184.216.34", "2606:2800:220::1"))
