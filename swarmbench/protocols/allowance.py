"""How much text a run may write and search. Unlike other limits, this one depends on the replies."""

from swarmbench import templates
from swarmbench.errors import InputError

FREE_CHARACTERS = 1_000_000_000
MAX_AMPLIFICATION = 200  # characters more, for each one in the items and the replies


class LimitError(InputError):
    """A plan asks for more than any real one does. That does not make its artefact unsound."""


class Allowance:
    """It grows with the text at hand, so a large run can do much and a small file cannot."""

    def __init__(self) -> None:
        self._left = FREE_CHARACTERS

    def earn(self, characters: int) -> None:
        self._left += MAX_AMPLIFICATION * characters

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise LimitError(
                f"the text to write and search is over the limit of {FREE_CHARACTERS:,} characters, and "
                f"{MAX_AMPLIFICATION} for each in the items and replies; shorten the templates, or use fewer faults"
            )

    def fill(self, template: str, **values: str) -> str:
        self.spend(templates.most_length(template, **{name: len(value) for name, value in values.items()}))
        return templates.fill(template, **values)
