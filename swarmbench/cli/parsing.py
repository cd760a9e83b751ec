"""What every command asks of its command line, beyond what typer does."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from typer import Typer
from typer.core import TyperCommand, TyperOption

from swarmbench.errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse an option that takes one value and is given twice, where typer would keep the last."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption) and not (option.multiple or option.is_flag):
                raise InputError(f"{max(option.opts, key=len)}: is given {times} times, but takes one value; keep one")
        return super().parse_args(ctx, args)


class Commands(Typer):
    def command(self, name: str | None = None, **settings: Any) -> Callable[[_Function], _Function]:
        return super().command(name, cls=_Command, **settings)
