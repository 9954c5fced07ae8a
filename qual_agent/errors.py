"""Every error that the package raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MOST_NAMES_LISTED = 20


class QualAgentError(Exception):
    """Something that the user can mend. The message names the cause."""


class GoalError(QualAgentError, ValueError):
    """Text that is no goal, or that names no variable."""


class InputError(QualAgentError, ValueError):
    """A setting, observation, command or picture that cannot be used."""


class FileError(QualAgentError):
    """A file that cannot be read or written, or that holds something else."""


class MissingExtraError(QualAgentError, ImportError):
    """A feature whose optional library is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional library, so that a failure names the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'In a clone of qual_agent, run: pip install ".[{extra}]"'
        raise MissingExtraError(f"{error.name} is not installed. {advice}") from error


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest right one, and the others."""
    names = list(known)
    folded = {each.casefold(): each for each in names}
    nearest = "".join(f'Did you mean "{folded[match]}"? ' for match in get_close_matches(name.casefold(), folded, n=1))
    more = ", ..." if len(names) > MOST_NAMES_LISTED else ""
    return f"{nearest}Known: {', '.join(names[:MOST_NAMES_LISTED])}{more}"
