"""A study's table in LaTeX. The file is ASCII, needs only booktabs, and serves both by itself and in a paper."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from swarmbench.attest.study import Study
from swarmbench.present import study as shown
from swarmbench.present.text import inert

_MARK = "% swarmbench study table"
_LAST_LINE = r"\swarmbenchclose"
_MOST_COLUMNS = 6

_OPENING = r"""% Compile this file as it is, or put \usepackage{booktabs} in your preamble and write
%   \begin{table}\centering\input{THIS-FILE}\caption{...}\end{table}
% A letter that LaTeX's basic fonts lack shows as its code point. If your fonts have it, first write
%   \newcommand\swarmbenchletter[1]{\symbol{"#1}}
\providecommand\swarmbenchletter[1]{[U+#1]}%
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\swarmbenchopen{}\def\swarmbenchclose{}%
\else
  \def\swarmbenchopen{\documentclass{article}\usepackage{booktabs}\pagestyle{empty}%
    \setlength\textwidth{7.5in}\setlength\oddsidemargin{-0.5in}\setlength\parindent{0pt}\begin{document}}%
  \def\swarmbenchclose{\end{document}}%
\fi
\swarmbenchopen
\begingroup\footnotesize\setlength\tabcolsep{3pt}%"""

_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_SPELLINGS = {
    **{mark: f"\\{mark}" for mark in "#%&_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*-'"},  # these could join the command or the letter before them
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"\\{mark}{{}}" for mark in "~^`"},
    **{
        letter: f"\\{name}{{}}"
        for letter, name in zip("ßæÆøØœŒłŁ", ("ss", "ae", "AE", "o", "O", "oe", "OE", "l", "L"), strict=True)
    },
    **{chr(code): f"$\\{name}$" for code, name in enumerate(_GREEK.split(), ord("\N{GREEK SMALL LETTER ALPHA}"))},
    "$": r"{\char36}",  # \$ needs a font that a small installation lacks
    "\\": r"$\backslash$",
    "\N{DAGGER}": r"$^\dagger$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{EN DASH}": "{--}",
    "\N{EM DASH}": "{---}",
    "\N{RIGHT SINGLE QUOTATION MARK}": "{'}",
}


def study_latex(study: Study, trusted: bool) -> str:
    report = study.report
    notes = [*shown.legend(report)]
    notes += (f"For {', '.join(swarms)}: {words}." for words, swarms in shown.caveats(report).items())
    if not trusted:
        notes.append("Unknown signer: anyone could hold the key that signed these figures.")
    lines = [
        f"{_MARK}, from {study.digest}",
        _OPENING,
        *(line for part in shown.table(report).parts(_MOST_COLUMNS) for line in _tabular(part)),
        r"\noindent\parbox{\linewidth}{\scriptsize",
        *map(text, notes),
        r"}\par\endgroup",
        _LAST_LINE,
    ]
    return "\n".join(lines) + "\n"


def is_study_latex(content: bytes) -> bool:
    return content.startswith(_MARK.encode()) and content.rstrip().endswith(_LAST_LINE.encode())


def text(words: str) -> str:
    """Text that stays text, whatever the engine and its fonts."""
    return "".join(map(_letter, unicodedata.normalize("NFC", inert(words))))


def _letter(letter: str) -> str:
    if letter in _SPELLINGS or letter.isascii():
        return _SPELLINGS.get(letter, letter)
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    return f"\\swarmbenchletter{{{ord(letter):04X}}}"


def _tabular(table: shown.Table) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{@{{}}ll{'r' * len(table.columns)}@{{}}}}\toprule"
    yield _row(["Swarm", "", *map(text, table.columns)])
    for name, lines in table.swarms:
        yield r"\midrule"
        for place, (label, line) in enumerate(lines.items()):
            yield (
                _row(["" if place else f"{{{text(name)}}}", label, *(_number(each.marked) for each in line)]) + "[-2pt]"
            )
            yield (
                _row(["", "", *(rf"{{\tiny {_number(each.bounds)}}}" if each.bounds else "" for each in line)])
                + r"[2pt]"
            )
    yield r"\bottomrule\end{tabular}\par\medskip"


def _number(figure: str) -> str:
    spelt = {"-": "$-$", "+": "$+$", "*": "$^*$", "[": "[", "]": "]"}
    return re.sub(".", lambda found: spelt.get(found[0]) or _letter(found[0]), figure)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
