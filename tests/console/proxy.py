"""A proxy on loopback that ends TLS, as one in front of a server does."""

import asyncio
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def _self_signed(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=localhost")
    signed = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1)
    ).sign(key, hashes.SHA256())
    secret = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    path.write_bytes(secret + signed.public_bytes(Encoding.PEM))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


async def _copy(reader, writer):
    with closing(writer), suppress(OSError):
        while data := await reader.read(65_536):
            writer.write(data)
            await writer.drain()


@contextmanager
def https_before(url, folder):
    """The proxy's own URL."""
    behind, loop = urlsplit(url), asyncio.new_event_loop()

    async def relay(reader, writer):
        answers, requests = await asyncio.open_connection(behind.hostname, behind.port)
        await asyncio.gather(_copy(reader, requests), _copy(answers, writer))

    async def stop(server):
        server.close()
        relays = asyncio.all_tasks() - {asyncio.current_task()}
        for each in relays:
            each.cancel()
        await asyncio.gather(*relays, return_exceptions=True)

    def run(work):
        return asyncio.run_coroutine_threadsafe(work, loop).result()

    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = run(asyncio.start_server(relay, "127.0.0.1", 0, ssl=_self_signed(folder / "tls.pem")))
    try:
        yield f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        run(stop(server))
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
