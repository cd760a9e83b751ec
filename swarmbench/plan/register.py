"""The register of the public sentence: words of measurement only, in the names that it quotes too."""

import re
import unicodedata

from swarmbench.plan.document import Location, MisfitError

MAX_NAME_LENGTH = 120

_LOOKALIKES = str.maketrans("авеєіјкморстухѕԁɡαεικνορτυ", "abeeijkmopctyxsdgaeikvoptu")
_DIGITS_AS_LETTERS = str.maketrans("01345", "oieas")
# Sought with everything but letters taken out, so that no spacing or punctuation hides them.
_HYPE = re.compile(
    r"emergen(?:ce|t)|(?:swarm|collective|super)intelligen|superhuman|hivemind|stateoftheart"
    r"|outperform|collectivebenefit"
)
_BARE_FIGURE = re.compile(
    r"""\d[\W_]*(?:%|per[\W_]*cent|pct|accura|acc(?![a-z])|correct(?![a-z]))
    | percent[\W_]*(?:accura|correct|right)
    | (?<![a-z])(?:accuracy|acc|scores|scored|uplift|n_eff)[\W_]*(?:(?:of|is)[\W_]*)?\d
    | (?<![a-z])(?:beats|never[\W_]*wrong|always[\W_]*(?:right|correct))(?![a-z])""",
    re.VERBOSE,
)


def check_name(role: str, name: str, location: Location = ()) -> None:
    """Raise MisfitError unless the sentence can quote `name` and claim nothing by it."""
    if problem := _problem(name):
        raise MisfitError(location, f"the {role} name `{name[:MAX_NAME_LENGTH]}` {problem}; rename it")


def _problem(name: str) -> str | None:
    if not name.strip() or len(name) > MAX_NAME_LENGTH:
        return f"must have 1 to {MAX_NAME_LENGTH} characters"
    letters = unicodedata.normalize("NFKD", name).casefold()
    if re.search('["“”]', letters) or not name.isprintable():
        return "holds a double quote or an invisible character"
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter)).translate(_LOOKALIKES)
    squeezed = (re.sub("[^a-z]", "", spelling) for spelling in (plain, plain.translate(_DIGITS_AS_LETTERS)))
    if any(map(_HYPE.search, squeezed)):
        return "would put a claim that was not measured into the public sentence"
    if _BARE_FIGURE.search(plain):
        return "would put a result with no interval into the public sentence"
    return None
