"""One HTTP exchange. An aiohttp exception's text can show the query and headers, so it is never kept."""

import os
import socket
import urllib.request
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp

from swarmbench.members.hosted.dialects import Dialect
from swarmbench.members.hosted.endpoints import Endpoint, parse_url
from swarmbench.members.hosted.failures import Failure
from swarmbench.members.redaction import basic_credentials, url_secrets

# A large output cap raises these two.
LARGEST_RESPONSE = 16 * 2**20  # bytes, after decompression
_CALL_SECONDS = 600

_STREAMED_BYTES_A_TOKEN = 512
_SLOWEST_TOKENS_A_SECOND = 30
_CONNECT_SECONDS = 5
_KEEP_ALIVE_SECONDS = 30


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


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
        query = urlsplit(endpoint.base_url).query
        self._session = session
        self._base_url, self._query = endpoint.public_url, f"?{query}" if query else ""
        self._headers = {"Content-Type": "application/json", **dialect.headers()}
        if credentials := basic_credentials(endpoint.base_url):  # displaces a bearer key, as in OpenAI's SDK
            self._headers["Authorization"] = f"Basic {credentials}"
        self._proxy = _find_proxy(endpoint)
        cap = dialect.spec.max_tokens or 0
        self._largest = max(LARGEST_RESPONSE, cap * _STREAMED_BYTES_A_TOKEN)
        seconds = dialect.spec.timeout or max(_CALL_SECONDS, cap / _SLOWEST_TOKENS_A_SECOND)
        self._timeout = aiohttp.ClientTimeout(total=seconds, sock_connect=_CONNECT_SECONDS)
        self.secrets = [endpoint.key, *url_secrets(endpoint.base_url), *url_secrets(self._proxy or "")]

    async def post(self, path: str, body: bytes) -> Response | Failure:
        try:
            async with self._session.post(
                self._base_url + path + self._query,
                data=body,
                headers=self._headers,
                proxy=self._proxy,
                timeout=self._timeout,
                allow_redirects=False,  # aiohttp would forward x-api-key to another host
            ) as response:
                return await _receive(response, self._largest)
        except (aiohttp.ClientError, OSError) as error:
            return _describe(error)


async def _receive(response: aiohttp.ClientResponse, largest: int) -> Response | Failure:
    body = bytearray()
    while chunk := await response.content.readany():
        body += chunk
        if len(body) > largest:
            return Failure("fatal", f"sent more than {largest >> 20} MiB in one response")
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
