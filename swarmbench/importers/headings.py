"""What people call their columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from string import ascii_lowercase

ID = ("item", "item_id", "id", "question_id", "qid", "sample_id", "example_id", "task_id", "doc_id", "uid")
PROMPT = ("prompt", "question", "question_stem", "question_text", "stem", "input", "problem", "query", "instruction")
CONTEXT = ("context", "passage", "article", "paragraph", "story", "premise", "document", "body")
CHOICES = ("choices", "options", "question_choices", "endings")
TOPIC = ("topic", "subject", "category", "domain", "subset")
CLUSTER = ("cluster", "cluster_id")
SURELY_GOLD = ("gold", "gold_answer", "gold_label", "ground_truth", "correct_answer", "true_answer", "true_label")
GOLD = (
    *SURELY_GOLD,
    *("answer", "answer_key", "answer_index", "answer_idx", "final_answer", "target", "label", "truth", "ideal"),
    *("expected", "expected_answer", "expected_output", "reference", "reference_answer", "correct", "correct_option"),
)
SCORE_MAP = ("target_scores",)  # each choice, and whether it is right
PERHAPS_GOLD = ("answers", "gold_answers", "golden_answers", "correct_answers", "targets", "final_decision")
GOLD_TIERS = (SCORE_MAP, SURELY_GOLD, GOLD, ("best_answer",), PERHAPS_GOLD, ("solution",))
ALSO = ("also", "aliases", "answer_aliases", "accepted_answers", "acceptable_answers", "alternative_answers")
NOTES = ("note", "notes", "comment", "comments", "remark", "remarks", "source")
WORKING = ("solution", "explanation", "rationale", "reasoning", "cot", "equation", "formula")

MEMBER = ("member", "member_id", "model", "model_id", "model_name", "agent", "judge", "worker", "rater", "annotator")
ANSWER = ("answer", "prediction", "pred", "predicted", "predicted_answer", "model_answer", "vote")
REPLY = ("text", "reply", "response", "completion", "output", "model_output", "model_response")
TRIAL = ("trial", "trial_id", "trial_index", "trial_number", "trial_name")

_CHOICE_PREFIXES = ("", "option", "choice", "answer", "op", "ending")


@lru_cache(maxsize=1 << 12)
def heading(name: str) -> str:
    """A column's name without its style: `Answer Key`, `answerKey` and `answer-key` are `answer_key`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return re.sub(r"[\s_.-]+", "_", words).strip("_\ufeff")


def named(header: Iterable[str], *tiers: Collection[str]) -> list[str]:
    """The columns that have a name of the first tier that any has."""
    matches = ([column for column in header if heading(column) in names] for names in tiers)
    return next(filter(None, matches), [])


def choice_columns(header: Sequence[str]) -> list[str]:
    """A series of columns such as A, B, C or option_1, option_2, in its own order."""
    columns = {heading(column).replace("_", ""): column for column in header}
    for prefix in _CHOICE_PREFIXES:
        for labels in (ascii_lowercase, *((range(26), range(1, 27)) if prefix else ())):
            series = [columns.get(f"{prefix}{label}", "") for label in labels]
            if len(series := series[: [*series, ""].index("")]) >= 2:
                return series
    return []


def listed(names: Sequence[str], most: int = 8) -> str:
    shown = ", ".join(f"`{name[:60]}`" for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
