"""A gateway with one program's run on it, put together by hand, so that a test can choose the call."""

import asyncio
import json
import os
from contextlib import asynccontextmanager
from types import SimpleNamespace

import aiohttp

from swarmbench.calls import Call, Question
from swarmbench.members.callees import Callee, pin
from swarmbench.members.hosted.client import Client
from swarmbench.members.hosted.endpoints import find_endpoint
from swarmbench.members.hosted.retries import Waits
from swarmbench.members.programs.gateway import Gateway
from swarmbench.members.programs.program import Program
from swarmbench.members.programs.relay import ProgramRun, Relay
from swarmbench.members.spending import Spending
from swarmbench.plan.member import Member, MemberSpec

TOKEN = "the-token"
THREE = {"o": "openai/o", "a": "anthropic/a", "g": "gemini/g"}


def request_in(api, streams=False, system="You are the reviewer.", **more):
    """The path, headers and body with which each API's own SDK would ask."""
    user = [{"role": "user", "content": "Q"}]
    if api == "gemini":
        action = "streamGenerateContent?alt=sse" if streams else "generateContent"
        body = {"systemInstruction": {"parts": [{"text": system}]}, "contents": [{"parts": [{"text": "Q"}]}]}
        return f"/v1beta/models/{more.pop('model', 'g')}:{action}", {"x-goog-api-key": TOKEN}, body | more
    more = {"stream": streams} | more
    if api == "anthropic":
        headers = {"x-api-key": TOKEN, "anthropic-version": "2026-10-21"}
        return "/v1/messages", headers, {"model": "a", "system": system, "messages": user} | more
    headers = {"Authorization": f"Bearer {TOKEN}"}
    if api == "responses":
        return "/v1/responses", headers, {"model": "o", "instructions": system, "input": "Q"} | more
    messages = [{"role": "system", "content": system}, *user]
    return "/v1/chat/completions", headers, {"model": "o", "messages": messages} | more


class Kept(dict):
    def find_receipt(self, request):
        return self.get((request.member, request.outgoing.identity, request.sample))

    def keep_receipt(self, request, receipt):
        self[request.member, request.outgoing.identity, request.sample] = receipt


def callee(name, model, price):
    settings = {"id": name, "model": model, "max_tokens": 100, "price": price}
    spec = MemberSpec(**settings)
    return pin(Callee(Member(**settings, weight=1.0), spec, find_endpoint(spec, os.environ)), [])


@asynccontextmanager
async def rig(models=THREE, *, price=None, limit=None, roles=None, kept=None, relay=Relay, **question):
    callees = [callee(name, model, price) for name, model in models.items()]
    program = Program(None, None, "team", 600, "stop", tuple(models), (), roles or {})
    call = Call("the program", "faults", "q0", 0, Question("Q", **question))
    spending, gateway = Spending(limit, 0, lambda _: None), Gateway()
    async with Client(8, Waits(first=0.01)) as client, aiohttp.ClientSession() as session, asyncio.timeout(120):
        hosted = {each.member.id: client.connect(each.spec, each.endpoint) for each in callees}
        run = ProgramRun(call, program, callees, relay(hosted, spending, Kept() if kept is None else kept))
        await gateway.open()

        def send(path, headers, body=None):
            url = gateway.url.removesuffix("/v1") + path
            return session.request("GET" if body is None else "POST", url, headers=headers, json=body)

        async def ask(*request):
            async with send(*request) as response:
                text = await response.text()
                return response.status, json.loads(text) if response.content_type == "application/json" else text

        async def calls():
            return [each.receipt.call for each in await run.close()]

        members = {each.member.id: each.member for each in callees}
        try:
            with gateway.admitting(TOKEN, run):
                yield SimpleNamespace(
                    url=gateway.url, run=run, spending=spending, members=members, send=send, ask=ask, calls=calls
                )
        finally:
            await run.close()
            await gateway.close()
