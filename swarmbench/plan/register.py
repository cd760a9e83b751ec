"""The register of the public sentence: words of measurement only, in the names that it quotes too."""

import re
import unicodedata

from swarmbench.plan.document import Location, MisfitError

MAX_NAME_LENGTH = 120

# The word rules, as patterns over folded text. `lint` holds write-ups to the same ones.
HYPE = (  # a space stands for any gap between two words
    "emergen(?:ce|t)|(?:swarm|collective|super) intelligen|super human|hive mind|state of the art"
    "|outperform|collective benefit"
)
RESULT_WORDS = "accuracy|acc|scores|scored|uplift|n_eff"
PERCENT = r"%|per[\W_]*cent|pct"
INFALLIBLE = r"never[\W_]*wrong|always[\W_]*(?:right|correct)"

_LOOKALIKES = str.maketrans("авеєіјкморстухѕԁɡαεικνορτυ", "abeeijkmopctyxsdgaeikvoptu")
_DIGITS_AS_LETTERS = str.maketrans("01345", "oieas")
# Sought with everything but letters taken out, so that no spacing or punctuation hides them.
_SQUEEZED_HYPE = re.compile(HYPE.replace(" ", ""))
_BARE_FIGURE = re.compile(
    rf"""\d[\W_]*(?:{PERCENT}|accura|acc(?![a-z])|correct(?![a-z]))
    | percent[\W_]*(?:accura|correct|right)
    | (?<![a-z])(?:{RESULT_WORDS})[\W_]*(?:(?:of|is)[\W_]*)?\d
    | (?<![a-z])(?:beats|{INFALLIBLE})(?![a-z])""",
    re.VERBOSE,
)


def check_name(role: str, name: str, location: Location = ()) -> None:
    """Raise MisfitError unless the sentence can quote `name` and claim nothing by it."""
    if problem := _problem(name):
        raise MisfitError(location, f"the {role} name `{name[:MAX_NAME_LENGTH]}` {problem}; rename it")


def folded(text: str) -> str:
    """In lower case, without accents or invisible marks, and with Latin letters for their lookalikes."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    seen = (letter for letter in letters if not unicodedata.combining(letter) and unicodedata.category(letter) != "Cf")
    return "".join(seen).translate(_LOOKALIKES)


def _problem(name: str) -> str | None:
    if not name.strip() or len(name) > MAX_NAME_LENGTH:
        return f"must have 1 to {MAX_NAME_LENGTH} characters"
    plain = folded(name)
    if re.search('["“”]', plain) or not name.isprintable():
        return "holds a double quote or an invisible character"
    squeezed = (re.sub("[^a-z]", "", spelling) for spelling in (plain, plain.translate(_DIGITS_AS_LETTERS)))
    if any(map(_SQUEEZED_HYPE.search, squeezed)):
        return "would put a claim that was not measured into the public sentence"
    if _BARE_FIGURE.search(plain):
        return "would put a result with no interval into the public sentence"
    return None
