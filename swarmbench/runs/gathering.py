"""Serving a run's requests: from recorded answers, old artefacts and the journal first, and then by calling."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from swarmbench import canonical
from swarmbench.errors import InputError
from swarmbench.evidence import SOLO, Reply, Request, Sheet
from swarmbench.measure.figures import counted
from swarmbench.members.cluster import check_cluster_use
from swarmbench.members.hosted.endpoints import require_key
from swarmbench.members.jobs import Job, Watcher
from swarmbench.members.journal import Journal
from swarmbench.members.reuse import EarlierReplies
from swarmbench.members.spending import SpendingCap
from swarmbench.plan.prompts import questions_of
from swarmbench.runs.options import Options
from swarmbench.runs.planning import Setup
from swarmbench.runs.routes import cluster_route, key_routes

if TYPE_CHECKING:
    from swarmbench.members.calls.caller import Caller


class Gatherer:
    def __init__(self, setup: Setup, options: Options, watcher: Watcher) -> None:
        if options.scheduler is not None:
            check_cluster_use(options.scheduler, setup.callees.values())
            watcher.note(cluster_route(setup, options.scheduler))
        self.sheets: list[Sheet] = []
        self._setup, self._options, self._watcher = setup, options, watcher
        self._members = {member.id: member for member in setup.plan.sources}
        self._earlier = EarlierReplies(setup.reused, setup.split)
        self._cap = SpendingCap(options.max_spend)
        self._caller: Caller | None = None
        self._journal = Journal(self._journal_name()) if setup.callees else None
        if self._journal:
            self._cap.spent = self._journal.other_dollars
        if self._journal and self._journal.earlier:
            watcher.note(f"Resuming with {counted(len(self._journal.earlier), 'call')} from the journal.")

    def serve(self, requests: Sequence[Request]) -> list[Sheet]:
        found = list(map(self.look_up, requests))
        if unfinished := [job for job in found if isinstance(job, Job) and job.missing()]:
            self._call(unfinished)
        sheets = [job.sheet() if isinstance(job, Job) else job for job in found]
        self.sheets += sheets
        return sheets

    def look_up(self, request: Request) -> Sheet | Job:
        """The request's sheet if there is one already; otherwise a job, with the replies that are known."""
        member = self._members[request.member]
        if request.step == SOLO and member.id in self._setup.recorded:
            return self._setup.recorded[member.id]
        if sheet := self._earlier.whole_sheet(member, request):
            return sheet
        if not member.model:
            raise InputError(
                f"the answers of `{member.id}` were recorded for other questions; pass them with --answers"
            )
        questions = questions_of(request, member, self._setup.split)
        job = Job(member, request, questions, self._earlier.replies(member, request, questions), self._setup.split)
        if self._journal and self._journal.earlier:
            for row in job.missing():
                if (reply := self._journal.earlier.get(job.key(row))) and self._stands(member.id, reply):
                    self._cap.spent += job.accept(row, reply)
        if job.missing() and member.id not in self._setup.callees:
            raise InputError(
                f"offline, and {counted(len(job.missing()), 'call')} to `{member.id}` in step `{request.step}` "
                "cannot be replayed; --reuse an artefact with the same member, settings and prompts, "
                "or name the models yourself" + " and leave out --offline" * self._options.offline
            )
        return job

    def forget(self, members: Sequence[str]) -> None:
        """Take these members' solo replies out of the journal, so that the next run asks again."""
        jobs = (self.look_up(Request(name, SOLO, range(len(self._setup.split.items)))) for name in members)
        if self._journal:
            self._journal.forget(
                job.key(row) for job in jobs if isinstance(job, Job) for row in range(len(job.replies))
            )

    def close(self, *, discard_journal: bool) -> None:
        if self._caller:
            self._caller.close()
        if self._journal:
            self._journal.close(discard=discard_journal)

    def _stands(self, name: str, reply: Reply) -> bool:
        """A run that met another time limit than today's is made again."""
        program = self._setup.callees[name].program if reply.why == "timed_out" else None
        return program is None or reply.finish == program.overran

    def _call(self, jobs: list[Job]) -> None:
        callees = self._setup.callees
        asked = [callees[job.member.id] for job in jobs]
        reached = [callees[name] for callee in asked if callee.program for name in callee.program.reaches]
        for callee in (*asked, *reached):
            if callee.endpoint:
                require_key(callee.spec, callee.endpoint)
        self._caller = self._caller or self._new_caller()
        with self._watcher.progress(jobs):
            self._caller.complete(jobs)

    def _new_caller(self) -> "Caller":
        from swarmbench.members.calls.caller import Caller
        from swarmbench.members.calls.ledger import Ledger

        assert self._journal
        setup, options = self._setup, self._options
        for route in key_routes(setup):
            self._watcher.note(route)
        ledger = Ledger(self._journal, self._cap)
        return Caller(setup.callees, ledger, setup.plan.seed, options.concurrency, options.scheduler)

    def _journal_name(self) -> str:
        """The same for runs that ask the same members the same things. A revision is part of each reply's key."""
        plan = self._setup.plan
        members = sorted(canonical.digest(replace(member.identity(), revision=None)) for member in plan.sources)
        conversation = plan.protocol.name if plan.protocol.talks else None  # a vote must not clear a debate's replies
        return canonical.hex_digest([plan.split, plan.seed, members, conversation, plan.control])[:32]
