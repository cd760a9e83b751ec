"""Reader 2: reader 1's search, on a reply without chat tokens and with its cues in English, and more kinds of answer.

Whatever it trims from an answer, the normal form trims from gold, so that the two stay equal.
"""

from collections.abc import Sequence

from swarmbench.reading import numerals, reader
from swarmbench.reading.reader import Scoring, Search, as_requested, by_question, find_answer
from swarmbench.reading.revision_2 import chat, json_value, latex, quantities, texts
from swarmbench.reading.revision_2.languages import with_english_cues
from swarmbench.reading.revision_2.letters import OneChoice, SeveralChoices, as_one_statement

WHOLE_REPLY = ("checked", "graded")  # scorings under which the answer is all that the reply says

_UNSEARCHED = frozenset((*WHOLE_REPLY, "contains", "given"))
_SEARCHES = {
    "number": Search(quantities, "number"),
    "math": Search(latex, "number"),
    "text": Search(texts.Text(), "text", texts.CORRECTION),
    "exact": Search(texts.ExactText(), "exact", texts.CORRECTION),
}


def normalise(answer: str, scoring: Scoring, choices: Sequence[str] | None) -> str | None:
    """The one normal form of an extracted or gold answer, or None if it has none. Idempotent."""
    match scoring:
        case "number":
            return numerals.normalise(answer) or numerals.normalise(quantities.in_plain_digits(answer))
        case "text":
            return texts.normalise(answer)
        case "multi-choice":
            return SeveralChoices(choices).normalise(answer)
        case "math":
            return latex.normalise(answer)
        case "json":
            return json_value.normalise(answer)
        case "checked" | "graded":
            first_line = answer.rfind("\n", 0, len(answer) - len(answer.lstrip())) + 1
            return answer[first_line:].rstrip() or None  # code keeps its indentation
    return reader.normalise(answer, scoring, choices)


def read(text: str, scoring: Scoring, choices: Sequence[str] | None) -> str | None:
    """The normalised answer that a raw reply gives, or None if it gives no single answer."""
    if scoring in _UNSEARCHED:
        return normalise(chat.without_closing_confidence(chat.without_reasoning(text) or ""), scoring, choices)
    reply = chat.without_reasoning(text, keep_boxes=True) or ""
    reply = (chat.without_closing_confidence if scoring == "exact" else chat.without_confidence)(reply).strip()
    if not reply:
        return None
    parts = by_question(reply)
    if (requested := as_requested(parts[0])) and (answer := normalise(requested, scoring, choices)):
        return answer
    if scoring == "json":
        return json_value.read(parts[0]) or json_value.read(reply)
    if choices and (bare := reply.removeprefix("ANSWER: ")) in choices:  # It may look like a statement or a hedge.
        return normalise(bare, scoring, choices)
    english = with_english_cues(reply, wants_number=scoring == "number")
    if scoring == "multi-choice":
        english, search = as_one_statement(english), Search(SeveralChoices(choices), "choice")
    else:
        search = Search(OneChoice(choices), "choice") if scoring == "choice" else _SEARCHES[scoring]
    answer = find_answer(english, parts if english == reply else by_question(english), search)
    return normalise(answer, scoring, choices) if answer else None
