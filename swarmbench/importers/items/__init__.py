"""A split from files of items."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from swarmbench.errors import InputError
from swarmbench.importers.gold import infer_scoring, normal_form, plain_numbers, written_letter
from swarmbench.importers.items.choices import Choices, choices_in_prompt, gold_positions, without_labels
from swarmbench.importers.items.drafts import Draft, read_drafts
from swarmbench.importers.options import GoldForm, Imported, ImportOptions
from swarmbench.plan.document import MisfitError
from swarmbench.plan.split import Item, Split
from swarmbench.reading import LETTERED, WHOLE_REPLY, Scoring

_LETTER_RUN = re.compile(r"[A-Z](?:[ ,;]*[A-Z])+")
_CLOSED_ANSWERS = (["yes", "no"], ["yes", "no", "maybe"], ["true", "false"])


def import_items(paths: Sequence[Path], options: ImportOptions) -> Imported:
    """Make one split of these item files, with its scoring and its gold answers settled."""
    drafts, notes = [], []
    for path in paths:
        found, how = read_drafts(path, options, one_of_many=len(paths) > 1)
        drafts += found
        notes += how
    notes += [("Choices", how) for how in _settle_choices(drafts, options)]
    has_choices = any(draft.choices for draft in drafts)
    try:
        if options.scoring == "number" or not (options.scoring or has_choices):
            notes += [("Gold", how) for how in _settle_numbers(drafts, options)]
        scoring, why = (options.scoring, "as asked") if options.scoring else _infer(drafts)
        if has_choices and scoring not in ("given", *WHOLE_REPLY):
            notes.append(("Gold", _point_at_choices(drafts, scoring, options.items.gold_is)))
        elif options.items.gold_is:
            raise MisfitError(["items", 0], "has no choices for --gold-is to point at; add them, or leave it out")
        items = [_item(draft, scoring) for draft in drafts]
        split = Split(options.name, "imported", scoring, items, rubric=options.items.rubric)
        split.gold()
        if scoring not in LETTERED and not all(str(item.answer).isdecimal() for item in split.items):
            # Published lists of aliases hold a few such as `unknown`, which do no harm unread.
            replace(split, items=[replace(item, also=None) for item in split.items]).check_gold_is_readable()
    except MisfitError as misfit:
        draft = drafts[int(misfit.location[1])]
        raise InputError(f"{draft.table.path}:{draft.line}: {misfit}") from None
    if any(item.also for item in split.items):
        notes.append(("Gold", "any one of a list is right; if a reply must hold them all, pass --scoring contains"))
    return Imported(split, [*notes, ("Scoring", f"{scoring}, {why}")])


def _settle_choices(drafts: Sequence[Draft], options: ImportOptions) -> Iterator[str]:
    """Settle what only the whole file can show about its choices, and say what was done."""
    bare = [draft.choices and without_labels(draft.choices) for draft in drafts]
    if 2 * sum(map(bool, bare)) > len(drafts):  # in one item, `A. thaliana` and `B. subtilis` may be just that
        for draft, choices in zip(drafts, bare, strict=True):
            if draft.choices and choices:
                texts = dict(zip(draft.choices.texts, choices.texts, strict=True))
                draft.choices, draft.golds = choices, [texts.get(gold, gold) for gold in draft.golds]
        yield "without the letter that opens each"
    if keyed := [(draft, draft.choices) for draft in drafts if draft.choices and draft.is_keyed]:
        for draft, choices in keyed:
            draft.choices = choices.drawn(draft.prompt)
        yield "in an order drawn from each item's content, since the file's order may give the right one away"
    if options.scoring not in (None, *LETTERED) or any(draft.choices for draft in drafts):
        return
    parts = [part for draft in drafts if (part := choices_in_prompt(draft.prompt))]
    said = {gold.casefold() for draft in drafts for gold in draft.golds}
    if len(parts) == len(drafts):
        for draft, part in zip(drafts, parts, strict=True):
            draft.prompt, draft.choices = part
        yield "from the lines under `Options:` in each question"
    elif closed := next((texts for texts in _CLOSED_ANSWERS if said <= set(texts)), None):
        texts_for = dict(zip(closed, _CLOSED_ANSWERS[0] if drafts[0].is_boolean else closed, strict=False))
        for draft in drafts:
            draft.choices = Choices(list(texts_for.values()))
            draft.golds = [texts_for[gold.casefold()] for gold in draft.golds]
        yield f"{', '.join(texts_for.values())}, since every gold answer is one of them"


def _settle_numbers(drafts: Sequence[Draft], options: ImportOptions) -> Iterator[str]:
    owners = [position for position, draft in enumerate(drafts) for _ in draft.golds]
    golds = [gold for draft in drafts for gold in draft.golds]
    is_foreign = any(draft.table.is_foreign for draft in drafts)
    try:
        plain = plain_numbers(golds, options.items.decimal, is_asked=bool(options.scoring), is_foreign=is_foreign)
    except MisfitError as misfit:
        raise MisfitError(["items", owners[int(misfit.location[1])]], str(misfit)) from None
    if plain is golds:
        return
    numbers = iter(plain)
    for draft in drafts:
        draft.golds = [next(numbers) for _ in draft.golds]
        draft.table.check_sign(draft.golds[0], draft.line)
    if changed := next(((was, now) for was, now in zip(golds, plain, strict=True) if was != now), None):
        yield f"as plain numbers, so `{changed[0][:60]}` is {changed[1][:60]}"


def _infer(drafts: Sequence[Draft]) -> tuple[Scoring, str]:
    if not any(draft.choices for draft in drafts):
        scoring, why = infer_scoring([draft.golds[0] for draft in drafts])
        if scoring == "number" and any(not normal_form(gold, scoring, None) for each in drafts for gold in each.golds):
            return "text", "since some accepted answers are not numbers"
        return scoring, f"since {why}"
    for position, draft in enumerate(drafts):
        if not draft.choices:
            raise MisfitError(["items", position], "has no choices, though other items do; add them, or pass --scoring")
    if any(len(draft.golds) > 1 and not draft.is_keyed for draft in drafts):
        return "multi-choice", "since gold answers list several choices; if any one will do, pass --scoring choice"
    return "choice", "since every item has choices"


def _point_at_choices(drafts: Sequence[Draft], scoring: Scoring, form: GoldForm | None) -> str:
    """Write each gold answer as the scoring names a choice, and say how the file did."""
    chosen = [(position, draft, draft.choices) for position, draft in enumerate(drafts) if draft.choices]
    for _, draft, choices in chosen:
        if scoring == "multi-choice" and draft.golds[0] not in choices.texts and _LETTER_RUN.fullmatch(draft.golds[0]):
            draft.golds[:1] = re.findall("[A-Z]", draft.golds[0])
    owners, golds, among = zip(*((at, gold, each) for at, draft, each in chosen for gold in draft.golds), strict=True)
    try:
        found, how = gold_positions(golds, among, form or ("text" if drafts[0].is_keyed else None))
    except MisfitError as misfit:
        at = int(misfit.location[1])
        is_run = scoring == "choice" and _LETTER_RUN.fullmatch(golds[at])
        raise MisfitError(
            ["items", owners[at]], f"{misfit}{', or pass --scoring multi-choice' * bool(is_run)}"
        ) from None
    places = iter(found)
    for _, draft, choices in chosen:
        own = sorted(next(places) for _ in draft.golds)
        draft.golds = [written_letter(at, choices.texts) if scoring in LETTERED else choices.texts[at] for at in own]
    return how


def _item(draft: Draft, scoring: Scoring) -> Item:
    golds = list(dict.fromkeys(map(str, draft.golds)))
    is_one = len(golds) > 1 and scoring in ("contains", "multi-choice")  # all are needed
    return Item(
        id=draft.id,
        prompt=draft.prompt or None,
        choices=draft.choices.texts if draft.choices else None,
        answer=golds if is_one else next(iter(golds), None),
        also=None if is_one else golds[1:] or None,
        topic=draft.topic or None,
        cluster=draft.cluster or None,
        meta=draft.meta or None,
        files=draft.files,
    )
