"""A program that is already running, behind an address. An aiohttp error can show that address, so none is quoted."""

import asyncio
import json
import os
import time
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp
import msgspec

from swarmbench.calls import Call, Reply, timed
from swarmbench.errors import InputError, StoppedError
from swarmbench.members.programs.endings import as_reply, blaming
from swarmbench.members.programs.output import Answers
from swarmbench.members.programs.process import MOST_OUTPUT, TOO_MUCH_OUTPUT, Ending
from swarmbench.members.programs.program import Program
from swarmbench.members.redaction import Redactor, is_real, url_secrets

PAUSES = (0.5, 1.0, 2.0, 4.0)  # seconds, before each try after the first
_LONGEST_PAUSE, _CONNECT_SECONDS = 60, 5
_BUSY = (429, 503)
_WRONG_ADDRESS = (*range(300, 400), 401, 403, 404, 405, 407)  # these say nothing of the program's work


class _Outage(NamedTuple):
    cause: str
    pause: float = 0


class UrlBackend:
    def __init__(self, program: Program, answers: Answers, width: int) -> None:
        self._url = str(program.url)
        self.lane: Hashable = "url", program.label
        self.width = width
        self._program, self._answers = program, answers
        keys_in_path = [
            part for part in urlsplit(self._url).path.split("/") if is_real(part) and any(map(str.isdigit, part))
        ]
        self._redactor = Redactor([*url_secrets(self._url), *keys_in_path])
        # A cookie would be a memory between items, and a kept connection that closes would look like a crash.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(
                total=program.timeout, sock_connect=min(_CONNECT_SECONDS, program.timeout / 2)
            ),
            trust_env=True,
        )

    async def close(self) -> None:
        await self._session.close()

    async def call(self, call: Call) -> Reply:
        files = {"files": call.question.files} if call.question.files else {}
        body = msgspec.json.encode({"id": call.item, "prompt": call.question.prompt, **files})
        pauses = iter(PAUSES)
        with blaming(self._program, call, self._redactor):
            while True:
                began = time.monotonic()
                if isinstance(ending := await self._post(body), Ending):
                    return timed(as_reply(self._program, ending, None, self._redactor), time.monotonic() - began)
                if (pause := next(pauses, None)) is None:
                    raise StoppedError(f"{ending.cause} in {len(PAUSES) + 1} tries; check the server and its address")
                await asyncio.sleep(max(pause, ending.pause))

    async def _post(self, body: bytes) -> Ending | _Outage:
        headers = {"Content-Type": "application/json"}
        try:
            async with self._session.post(self._url, data=body, headers=headers, allow_redirects=False) as response:
                content = bytearray()
                while len(content) <= MOST_OUTPUT and (block := await response.content.readany()):
                    content += block
        except aiohttp.ConnectionTimeoutError:
            return _Outage("did not accept a connection")
        except TimeoutError:
            return Ending(failure=self._program.overran)
        except (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError) as error:
            is_plain = type(error) is aiohttp.ClientConnectorError and error.errno
            return _Outage(f"could not be reached ({os.strerror(is_plain) if is_plain else type(error).__name__})")
        except ValueError:
            raise InputError("is not an address that can be asked; write it like http://127.0.0.1:9000/ask") from None
        except (aiohttp.ClientError, OSError) as error:
            return Ending(failure=f"broke off its reply ({type(error).__name__})")
        return self._ending(response, content)

    def _ending(self, response: aiohttp.ClientResponse, content: bytearray) -> Ending | _Outage:
        status, text = response.status, content.decode("utf-8-sig", "replace")
        if status in _BUSY:
            wait = response.headers.get("Retry-After", "")
            return _Outage(
                f"answered with status {status}", min(float(wait), _LONGEST_PAUSE) if wait.isdecimal() else 0
            )
        if status in _WRONG_ADDRESS:
            mend = "no redirect is followed, so give the final address" if status < 400 else "check its path and key"
            raise StoppedError(f"answered with status {status}; {mend}")
        if status >= 400:
            return Ending(failure=f"answered with status {status}", said=text)
        if len(content) > MOST_OUTPUT:
            return Ending(failure=TOO_MUCH_OUTPUT)
        if (stated := self._answers.unwrapped(text)) is not None:
            return Ending(stated)
        if response.content_type == "application/json" and not self._answers.are_json:
            with suppress(ValueError, RecursionError):
                if isinstance(data := json.loads(text), dict):  # its other fields may echo the task, as logs do
                    raise InputError('replied with JSON that has no "answer"; put the answer there, or send plain text')
                if isinstance(data, str | None):
                    return Ending(data or "")
        return Ending(text)
