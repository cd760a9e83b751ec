"""Resolving what the user asked for into a plan. Every check that can come before a call happens here."""

import dataclasses
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from swarmbench import bundled
from swarmbench.attest.formats import check_room
from swarmbench.attest.verification import Verified, verify
from swarmbench.calls import FAILED, UNASKED, Call, Reply
from swarmbench.errors import InputError
from swarmbench.evidence import Pair, Replies, whole
from swarmbench.importers.answers import RecordedAnswers
from swarmbench.maths import MathWorkers
from swarmbench.members.callees import Callee, describe, pin
from swarmbench.members.programs.naming import Programs
from swarmbench.members.redaction import Redactor
from swarmbench.members.secret_settings import secrets_of
from swarmbench.plan.document import Document, MisfitError
from swarmbench.plan.member import Member, MemberSpec
from swarmbench.plan.plan import Plan
from swarmbench.plan.prompts import default_template
from swarmbench.plan.split import Split
from swarmbench.plan.split_file import load_split
from swarmbench.plan.swarm_file import SwarmFile, load_swarm
from swarmbench.protocols import AnyProtocol
from swarmbench.protocols.outsiders import External, Recorded
from swarmbench.protocols.own import Code
from swarmbench.reading import READERS, Reader, newest_reader
from swarmbench.runs import checks
from swarmbench.runs.drafting import choose_protocol, draft_plan
from swarmbench.runs.earlier_caps import with_earlier_caps
from swarmbench.runs.local_models import needs_prose, settle, variants
from swarmbench.runs.membership import Membership, Wishes, choose_members
from swarmbench.runs.options import Options
from swarmbench.runs.own_protocol import load_protocol
from swarmbench.runs.refereeing import pin_referee, with_referee
from swarmbench.runs.reuse import Reusable, check_recorded_once


class Marking(NamedTuple):
    """A checker or grader that a study file names. It takes the place of the swarm file's."""

    named_in: Path
    referee: SwarmFile


@dataclass(frozen=True)
class Setup:
    """A plan, with all that is needed to carry it out."""

    plan: Plan
    split: Split  # with its repeats
    reader: Reader
    callees: dict[str, Callee]  # empty when offline
    whole_sheets: dict[str, Replies]  # the solo replies that exist already: recorded, or in an artefact
    reused: list[Reusable]
    maths: MathWorkers = field(default_factory=MathWorkers)
    known: Mapping[Pair, bool | None] = field(default_factory=dict)  # comparisons that need not be made again
    replayed: Verified | None = None  # the artefact, if this is a mere replay of it
    code: Code | None = None  # of the user's own protocol
    rescripted: set[str] = field(default_factory=set)  # items on which it did not act as in a reused artefact

    def compare(self, pairs: Sequence[Pair]) -> list[bool | None]:
        new = [pair for pair in pairs if pair not in self.known]
        found = dict(zip(new, self.maths.compare([(whole(one), whole(other)) for one, other in new]), strict=True))
        return [found[pair] if pair in found else self.known[pair] for pair in pairs]

    def find_reused(self, call: Call) -> Reply | None:
        for earlier in self.reused:
            if reply := earlier.find(call):
                return reply
        return None


@contextmanager
def prepare(options: Options, note: Callable[[str], None], marking: Marking | None = None) -> Iterator[Setup]:
    """Read the user's files, settle the plan, and load the functions that it names. No member sees an item."""
    checks.check_numbers(options)
    reused = list(map(verify, [bundled.EXAMPLE_ARTEFACT] if options.wants_example else options.reuse))
    if not (options.split or reused):
        raise InputError("no split is given; name one, as in `swarmbench run everyday -m MODEL -m MODEL`")
    split = load_split(bundled.find_split(options.split)) if options.split else reused[0].artefact.split.once()
    swarm, document = _swarm_file(options)
    wishes = Wishes(options, swarm, split, [verified.artefact.plan for verified in reused])
    marker = (
        Wishes(dataclasses.replace(options, swarm=marking.named_in), marking.referee, split, []) if marking else wishes
    )

    with _naming_lines(swarm, document):
        protocol, programs = _protocol(wishes)
        specs = filter(None, (*(swarm.members or ()), marker.swarm.grader))
        redactor = Redactor(secret for spec in specs for secret in secrets_of(spec, os.environ))
        answers = RecordedAnswers(options.answers, split, redactor.evidence, wishes.repeats)
        for line in answers.notes:
            note(line)
        wishes = dataclasses.replace(wishes, trials=answers.repeats)
        membership = with_earlier_caps(wishes, choose_members(wishes, answers.members, protocol), protocol, programs)
        callees = _describe(wishes, membership, protocol, programs)
        plan = draft_plan(wishes, membership, {name: callee.member for name, callee in callees.items()}, protocol)
        plan, referee = with_referee(marker, plan)
        # Names are checked before any of the user's code is imported; the rest, once prices are known.
        replace(plan, budget=None).check(split)
        plan, callees = _pin(wishes, membership, protocol, plan, callees)
        plan, referee = pin_referee(marker, plan, referee, calls_members=bool(callees))
        plan, code = load_protocol(wishes, plan)
        referees = {referee.member.id: referee} if referee else {}
        plan.check(split)
        checks.check_callees(list((callees | referees).values()), plan, split, options)
        # This may run a model, so it waits for the checks that need not know its outcome.
        if local := settle(wishes, membership, protocol, callees, [each.artefact for each in reused], note):
            plan, callees = _with_members(plan, {name: each.member for name, each in local.items()}), callees | local
            plan.check(split)
        checks.check_budget(plan, [str(entry.id) for entry in membership.members if not entry.max_tokens])
    if callees:
        callees |= programs.together(plan)
    callees |= referees
    try:
        setup = dataclasses.replace(_with_known_replies(wishes, plan, callees, answers, reused), code=code)
        with setup.maths:
            yield setup
    finally:
        for function in (callee.function for callee in callees.values() if callee.function):
            function.files.close()


def _swarm_file(options: Options) -> tuple[SwarmFile, Document | None]:
    if not options.swarm:
        return SwarmFile(), None
    if options.answers and not options.swarm.is_file() and options.swarm.suffix.lower() not in (".yaml", ".yml"):
        return SwarmFile(name=str(options.swarm), protocol=Recorded(str(options.swarm))), None
    return load_swarm(options.swarm)


@contextmanager
def _naming_lines(swarm: SwarmFile, document: Document | None) -> Iterator[None]:
    """A problem with something that the swarm file gave is reported at its line."""
    try:
        yield
    except MisfitError as misfit:
        if document and misfit.location and getattr(swarm, str(misfit.location[0])) is not None:
            raise document.error(misfit.location, str(misfit)) from None
        raise InputError(str(misfit)) from None


def _protocol(wishes: Wishes) -> tuple[AnyProtocol, Programs]:
    protocol = choose_protocol(wishes)
    own = (
        protocol if isinstance(protocol, External) and not (wishes.base and protocol is wishes.base.protocol) else None
    )
    programs = Programs(own, wishes.options.swarm, wishes.swarm.members or (), wishes.swarm.folder)
    return programs.public_protocol or protocol, programs


def _describe(wishes: Wishes, membership: Membership, protocol: AnyProtocol, programs: Programs) -> dict[str, Callee]:
    """The members that the user named by model or program, with their defaults filled in."""
    specs, template = [entry for entry in membership.everyone if isinstance(entry, MemberSpec)], wishes.swarm.prompt
    if template is not None and "{prompt}" not in template:
        raise MisfitError(["prompt"], "the template has no place for the item; put {prompt} in it")
    if template is not None and not specs:
        raise MisfitError(["prompt"], "no member is called, so the template would have no effect; remove it")
    template = template or _inherited_template(wishes, membership)
    callees = [
        describe(spec, template, wishes.split, needs_prose=needs_prose(spec, membership, protocol))
        for spec in specs
        if spec.model
    ]
    if protocol.needs_confidence:
        callees = [_asked_for_confidence(callee) if callee.endpoint else callee for callee in callees]
    # A baseline from the command line is left out, so that adding one does not make a program's replies stale.
    models = [each.member for each in callees if each.endpoint and each.member.id not in _added_baselines(wishes)]
    models = list({model.sameness: model for model in reversed(models)}.values())[::-1]
    callees = [programs.alone(callee, membership.dialects) for callee in callees]
    template = template or default_template(wishes.split.scoring, None)
    callees += [programs.member(spec, template, models) for spec in specs if not spec.model]
    return {callee.member.id: callee for callee in callees}


def _added_baselines(wishes: Wishes) -> set[str]:
    return set(wishes.options.baselines) - {spec.id or spec.model for spec in wishes.swarm.members or ()}


def _asked_for_confidence(callee: Callee) -> Callee:
    template = callee.member.prompt or ""
    if "CONFIDENCE" not in template:
        template += '\n\nThen add a last line "CONFIDENCE: P", where P is your probability of being right, from 0 to 1.'
    return dataclasses.replace(callee, member=replace(callee.member, prompt=template))


def _inherited_template(wishes: Wishes, membership: Membership) -> str | None:
    """A baseline that joins an artefact's members is asked as they were, or it would be at a disadvantage."""
    inherited = (entry for entry in membership.members if isinstance(entry, Member) and entry.model)
    own_words = (
        entry.prompt for entry in inherited if entry.prompt != default_template(wishes.split.scoring, entry.mode)
    )
    return next(own_words, None)


def _pin(
    wishes: Wishes, membership: Membership, protocol: AnyProtocol, plan: Plan, callees: dict[str, Callee]
) -> tuple[Plan, dict[str, Callee]]:
    """The plan with each member's revision and price, and the members that may be called."""
    options = wishes.options
    # A model that only an artefact names is never called. Beside such members, only a new baseline may be.
    inherits = wishes.base or any(isinstance(entry, Member) and entry.model for entry in membership.everyone)
    adds_only_baselines = not any(member.id in callees for member in plan.members) and (
        not plan.control or bool(wishes.base and wishes.base.control)
    )
    if options.offline or (inherits and not adds_only_baselines):
        forms = {name: variants(wishes, membership, protocol, callee) for name, callee in callees.items()}
        return _with_members(plan, {name: _as_pinned_in(wishes.earlier, forms[name]) for name in forms}), {}
    callees = {name: pin(callee, wishes.folders) for name, callee in callees.items()}
    return _with_members(plan, {name: callee.member for name, callee in callees.items()}), callees


def _with_members(plan: Plan, settled: dict[str, Member]) -> Plan:
    members, baselines = ([settled.get(each.id, each) for each in side] for side in (plan.members, plan.baselines))
    return replace(plan, members=members, baselines=baselines)


def _as_pinned_in(earlier: Sequence[Plan], forms: Sequence[Callee]) -> Member:
    """Offline, a revision, price or local mode that the user left open is the one that an artefact recorded."""
    for other in (other for plan in earlier for other in plan.everyone):
        for member in (form.member for form in forms):
            pinned = replace(member, revision=member.revision or other.revision, price=member.price or other.price)
            if pinned.identity() == other.identity():
                return pinned
    return forms[0].member


def _with_known_replies(
    wishes: Wishes, plan: Plan, callees: dict[str, Callee], answers: RecordedAnswers, artefacts: list[Verified]
) -> Setup:
    check_recorded_once(artefacts, plan, answers.members)
    reusable = [Reusable(verified, plan, callees) for verified in artefacts]
    reused = [earlier for earlier in reusable if earlier.members or earlier.stale]
    for earlier in (earlier for earlier in reused if earlier.members):
        earlier.check_no_secret()
    reader, replayed = newest_reader(), None
    known = {pair: same for each in artefacts if each.remarked for pair, same in each.remarked.compared.items()}
    if wishes.base and len(artefacts) == 1 and not (answers.members or plan.changes_from(wishes.base)):
        # A mere replay gives the artefact's own report.
        (replayed,), plan = artefacts, replace(plan, method=wishes.base.method, rules=wishes.base.rules)
        reader, comparisons = READERS[replayed.artefact.evidence.reader], replayed.artefact.evidence.comparisons
        known = comparisons.by_pair() if comparisons else {}
    plans = [earlier.verified.artefact.plan for earlier in reused]
    # A cell that was picked from a study must not shed the study's wider intervals by being run again.
    study = next((other.study for other in plans if other.study and plan.only_adds_rivals_to(other)), None)
    plan = replace(plan, late_baselines=_late_baselines(plan, plans), study=study)
    if any(earlier.members and _is_a_change_of_mind(plan, earlier) for earlier in reused):
        plan = replace(plan, exploratory=True)

    split, whole_sheets = wishes.split.repeated(plan.repeats), dict[str, Replies]()
    for earlier in reversed(reused):
        whole_sheets |= earlier.whole_sheets(split, reader)
    for name in callees.keys() & whole_sheets.keys():
        if {FAILED, UNASKED}.intersection(whole_sheets[name].sheet.why or ()):  # it will be asked for those
            del whole_sheets[name]
    whole_sheets |= answers.sheets([member.id for member in plan.sources if member.id in answers.members])
    for member in (member for member in plan.sources if not (member.model or member.id in whole_sheets)):
        raise InputError(f"the answers of `{member.id}` were recorded for other questions; pass them with --answers")
    check_room(plan, split, [replies.sheet for replies in whole_sheets.values()])
    return Setup(plan, split, reader, callees, whole_sheets, reused, known=known, replayed=replayed)


def _late_baselines(plan: Plan, earlier: Sequence[Plan]) -> list[str] | None:
    for other in (
        other for other in earlier if (other.control or other.stop_early) and plan.only_adds_rivals_to(other)
    ):
        controlled = {member.id for member in other.baselines} - set(other.late_baselines or ())
        return [member.id for member in plan.baselines if member.id not in controlled] or None
    return None


def _is_a_change_of_mind(plan: Plan, earlier: Reusable) -> bool:
    """Whether the plan, or a member's code, was chosen after seeing the artefact's replies."""
    theirs = earlier.verified.artefact.plan
    return (
        theirs.exploratory
        or not plan.only_adds_rivals_to(theirs)
        or any(name in earlier.files for name in earlier.stale)
    )
