"""One HTTP exchange. An aiohttp exception's text can show the query and headers, so it is never kept."""

import os
import socket
import urllib.request
from collections.abc import Mapping
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

import aiohttp

from swarmbench.members.hosted.dialects import Dialect, Request
from swarmbench.members.hosted.endpoints import Endpoint, parse_url
from swarmbench.members.hosted.failures import Failure
from swarmbench.members.redaction import basic_credentials, url_secrets

# A large output cap raises these two.
LARGEST_RESPONSE = 16 * 2**20  # bytes, after decompression
_CALL_SECONDS = 600

_LARGEST_UNCAPPED = 256 * 2**20  # a full batch of embeddings
_STREAMED_BYTES_A_TOKEN = 512
_SLOWEST_TOKENS_A_SECOND = 30
_CONNECT_SECONDS = 5
_KEEP_ALIVE_SECONDS = 30


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Listener(Protocol):
    """Hears a successful response as it arrives."""

    has_begun: bool  # it has passed some of it on, so the request cannot be tried again

    def opened(self, content_type: str) -> None: ...

    def heard(self, chunk: bytes) -> None: ...


def open_session() -> aiohttp.ClientSession:
    # The throttles bound the connections, and a cookie must not carry one member's state to another.
    connector = aiohttp.TCPConnector(limit=0, socket_factory=kept_alive)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


def kept_alive(address: aiohttp.AddrInfoType) -> socket.socket:
    """A connection is silent while the model thinks, and routers drop those that seem idle."""
    connection = socket.socket(*address[:3])
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
    for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):  # macOS has the second in place of the first
        if hasattr(socket, name):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _KEEP_ALIVE_SECONDS)
    return connection


class Wire:
    """All that stays the same from one of a member's requests to the next."""

    def __init__(self, session: aiohttp.ClientSession, dialect: Dialect) -> None:
        endpoint = dialect.endpoint
        self._session = session
        self._base_url, self._query = endpoint.public_url, urlsplit(endpoint.base_url).query
        self._headers = {"Content-Type": "application/json", **dialect.headers()}
        if credentials := basic_credentials(endpoint.base_url):  # displaces a bearer key, as in OpenAI's SDK
            self._headers["Authorization"] = f"Basic {credentials}"
        self._proxy = _find_proxy(endpoint)
        cap = dialect.spec.max_tokens or 0
        seconds = dialect.spec.timeout or max(_CALL_SECONDS, cap / _SLOWEST_TOKENS_A_SECOND)
        self._timeout = aiohttp.ClientTimeout(total=seconds, sock_connect=_CONNECT_SECONDS)
        self.secrets = [endpoint.key, *url_secrets(endpoint.base_url), *url_secrets(self._proxy or "")]

    async def send(self, request: Request, listener: Listener | None = None) -> Response | Failure:
        url = self._base_url + request.path
        if self._query:
            url += f"{'&' if '?' in request.path else '?'}{self._query}"
        largest = max(LARGEST_RESPONSE, request.cap * _STREAMED_BYTES_A_TOKEN) if request.cap else _LARGEST_UNCAPPED
        try:
            async with self._session.request(
                "POST" if request.body else "GET",
                url,
                data=request.body or None,
                headers=self._headers_with(request.headers) if request.headers else self._headers,
                proxy=self._proxy,
                timeout=self._timeout,
                allow_redirects=False,  # aiohttp would forward x-api-key to another host
            ) as response:
                return await _receive(response, largest, listener if response.status == 200 else None)
        except (aiohttp.ClientError, OSError) as error:
            return _describe(error)

    def _headers_with(self, others: tuple[tuple[str, str], ...]) -> dict[str, str]:
        """Betas add up. Any other header replaces the member's."""
        headers = dict(self._headers)
        for name, value in others:
            headers[name] = f"{headers[name]},{value}" if name.endswith("-beta") and name in headers else value
        return headers


async def _receive(response: aiohttp.ClientResponse, largest: int, listener: Listener | None) -> Response | Failure:
    body = bytearray()
    if listener:
        listener.opened(response.headers.get("Content-Type", ""))
    while chunk := await response.content.readany():
        body += chunk
        if len(body) > largest:
            return Failure("fatal", f"sent more than {largest >> 20} MiB in one response")
        if listener:
            listener.heard(chunk)
    return Response(response.status, response.headers, bytes(body))


def _find_proxy(endpoint: Endpoint) -> str | None:
    """Looked up once: aiohttp's `trust_env` would do it in a thread for every request."""
    scheme = urlsplit(endpoint.base_url).scheme
    proxy = urllib.request.getproxies().get(scheme)
    if not proxy or urllib.request.proxy_bypass(endpoint.host):
        return None
    return parse_url(proxy if "://" in proxy else f"http://{proxy}", f"{scheme.upper()}_PROXY").geturl()


def _describe(error: Exception) -> Failure:
    match error:
        case aiohttp.ConnectionTimeoutError():
            return Failure("timeout", "did not accept a connection in time")
        case TimeoutError():
            return Failure("timeout", "did not answer in time", "Raise the member's timeout", may_be_billed=True)
        case aiohttp.ClientPayloadError():
            return Failure("outage", "broke off its response", may_be_billed=True, may_be_the_prompt=True)
        case aiohttp.ClientConnectorCertificateError():
            return Failure("fatal", "has a certificate that is not trusted", "Check the URL, or set SSL_CERT_FILE")
        case aiohttp.ClientSSLError():
            return Failure("outage", "failed the TLS handshake", "Check whether its URL is http or https")
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return Failure("outage", "could not be reached through the proxy", "Check the proxy variables")
        case aiohttp.ClientConnectorDNSError():
            return Failure("outage", "was not found", "Check the address and the network")
        case aiohttp.ClientConnectorError(errno=int(number)):
            return Failure("outage", f"could not be reached ({os.strerror(number)})")
        case aiohttp.ClientConnectorError() | aiohttp.InvalidURL():
            return Failure("outage", f"could not be reached ({type(error).__name__})")
        case _:  # nothing shows whether it had read the request
            cause = f"did not complete the exchange ({type(error).__name__})"
            return Failure("outage", cause, may_be_billed=True, may_be_the_prompt=True)
