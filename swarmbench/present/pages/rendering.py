"""Filling a template. Everything is escaped, and a page may run only the style and script that ship with it."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup

from swarmbench.analysis.boards import DOUBTS
from swarmbench.analysis.caveats import undercutting
from swarmbench.measure import figures
from swarmbench.measure.wording import CAVEATS
from swarmbench.present import facts
from swarmbench.present.pages.surfaces import Fluid
from swarmbench.present.text import inert

MARKED_BYTES = 256

_VERDICT_LABELS = {
    "benefit": "Measured benefit",
    "no_benefit": "No measured benefit",
    "worse": "Worse than the best single",
}


def render(template: str, styles: Sequence[str], scripts: Sequence[str] = (), **values: object) -> str:
    """Fill a template, with these styles and scripts inline."""
    style, script = _joined(["page.css", "figures.css", *styles]), _joined(scripts)
    policy = (
        f"default-src 'none'; style-src {_hashed(style)}; script-src {_hashed(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return _TEMPLATES.get_template(template).render(values, style=style, script=script, policy=Markup(policy))


def render_file(template: str, **values: object) -> bytes:
    """Fill a template that has neither styles nor scripts."""
    return _TEMPLATES.get_template(template).render(values).encode()


def made_by(command: str, page: bytes) -> bool:
    """Whether a page starts with the mark that templates/page.html gives those of this command."""
    return f'<meta name="generator" content="swarmbench {command}">'.encode() in page[:MARKED_BYTES]


def embedded(data: object) -> bytes:
    """JSON for a script element, which nothing can end without a `<`."""
    return msgspec.json.encode(data).replace(b"<", rb"\u003c")


def _joined(assets: Sequence[str]) -> Markup:
    return Markup("\n".join(files(__package__).joinpath("assets", name).read_text("utf-8") for name in assets))


def _hashed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _printable(value: object) -> object:
    """Spells out control characters, such as those that reverse the numbers that follow a name."""
    return inert(value) if type(value) is str else value


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    finalize=_printable,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    PAGE=Fluid(), undercutting=undercutting, facts=facts, CAVEATS=CAVEATS, DOUBTS=DOUBTS, VERDICT_LABELS=_VERDICT_LABELS
)
_TEMPLATES.filters.update(
    percent=lambda interval: facts.Estimate(interval, figures.percent),
    points=lambda interval: facts.Estimate(interval, figures.points),
    plain=lambda interval: facts.Estimate(interval, figures.plain),
    whole=figures.whole,
    counted=figures.counted,
)
