"""A split from files of items."""

from collections.abc import Sequence
from pathlib import Path

from swarmbench.errors import InputError
from swarmbench.importers.gold import infer_scoring, written_letter
from swarmbench.importers.items.choices import choices_in_prompt, gold_positions
from swarmbench.importers.items.drafts import Draft, read_drafts
from swarmbench.importers.options import GoldForm, Imported, ImportOptions
from swarmbench.plan.document import MisfitError
from swarmbench.plan.split import Item, Split
from swarmbench.reading import Scoring


def import_items(paths: Sequence[Path], options: ImportOptions) -> Imported:
    """Make one split of these item files, with its scoring and its gold answers settled."""
    drafts, notes = [], []
    for path in paths:
        found, how = read_drafts(path, options.items, needs_gold=options.scoring != "given", one_of_many=len(paths) > 1)
        drafts += found
        notes += how
    if options.scoring in (None, "choice") and _take_choices_from_prompts(drafts):
        notes.append(("Choices", "from the lines under `Options:` in each question"))
    try:
        scoring, why = (options.scoring, "as asked") if options.scoring else _infer(drafts)
        if scoring != "given" and (form := _settle_gold(drafts, scoring, options.items.gold_is)):
            notes.append(("Gold", form))
        split = Split(options.name, "imported", scoring, [_item(draft, scoring) for draft in drafts])
        split.gold()
    except MisfitError as misfit:
        draft = drafts[int(misfit.location[1])]
        raise InputError(f"{draft.table.path}:{draft.line}: {misfit}") from None
    return Imported(split, [*notes, ("Scoring", f"{scoring}, {why}")])


def _take_choices_from_prompts(drafts: Sequence[Draft]) -> bool:
    """Only if every item lists them so."""
    parts = []
    for draft in drafts:
        if draft.choices or not (part := choices_in_prompt(draft.prompt)):
            return False
        parts.append(part)
    for draft, part in zip(drafts, parts, strict=True):
        draft.prompt, draft.choices = part
    return True


def _infer(drafts: Sequence[Draft]) -> tuple[Scoring, str]:
    has_choices = any(draft.choices for draft in drafts)
    for position, draft in enumerate(drafts):
        if isinstance(draft.gold, list):
            problem = "the gold is a list; give one answer, or pass --scoring contains if a reply must hold them all"
            raise MisfitError(["items", position], problem)
        if has_choices and not draft.choices:
            raise MisfitError(["items", position], "has no choices, though other items do; add them, or pass --scoring")
    if has_choices:
        return "choice", "since every item has choices"
    scoring, why = infer_scoring([str(draft.gold) for draft in drafts])
    return scoring, f"since {why}"


def _settle_gold(drafts: Sequence[Draft], scoring: Scoring, form: GoldForm | None) -> str | None:
    """Write each gold answer as the scoring reads it, and say how those among choices were written."""
    if scoring == "number":
        for draft in drafts:
            draft.table.check_number(str(draft.gold), draft.line)
    chosen = [(position, draft, draft.choices) for position, draft in enumerate(drafts) if draft.choices]
    if not chosen:
        if form:
            raise MisfitError(["items", 0], "has no choices for --gold-is to point at; add them, or leave it out")
        return None
    try:
        places, how = gold_positions([str(draft.gold) for _, draft, _ in chosen], [each for *_, each in chosen], form)
    except MisfitError as misfit:
        raise MisfitError(["items", chosen[int(misfit.location[1])][0]], str(misfit)) from None
    for (_, draft, choices), place in zip(chosen, places, strict=True):
        draft.gold = written_letter(place, choices.texts) if scoring == "choice" else choices.texts[place]
    return how


def _item(draft: Draft, scoring: Scoring) -> Item:
    return Item(
        id=draft.id,
        prompt=draft.prompt or None,
        choices=draft.choices.texts if draft.choices else None,
        answer=None if scoring == "given" else draft.gold,
        topic=draft.topic or None,
        cluster=draft.cluster or None,
    )
