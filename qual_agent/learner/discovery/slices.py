"""Long searches are generators that pause often, so that each step pays for one short slice of them."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Sliced = Generator[None, None, Result]
