"""The base of settings that people write by hand."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from qual_agent.errors import suggestion


class Settings(BaseModel):
    """Refuses numbers that are not finite, and a misspelt key with the nearest right one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key, value in given.items() if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f'there is no setting "{key}". {suggestion(str(key), cls.model_fields)}')
            if isinstance(value, bool) and cls.model_fields[key].annotation is float:  # It would pass for 1.0.
                raise ValueError(f"{key} is a number, not {str(value).lower()}")
        return given


def _in_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("give the lower end first")
    return ends


def is_topic(name: str) -> bool:
    return bool(re.fullmatch(r"(~?/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII)) and "__" not in name


def _topic_name(name: str) -> str:
    if not is_topic(name):
        raise ValueError(f'"{name}" is no topic. That is letters, digits and single underscores, between slashes')
    return name


Topic = Annotated[str, AfterValidator(_topic_name)]
Span = Annotated[tuple[float, float], AfterValidator(_in_order)]


class Area(Settings):
    """A rectangle on the table."""

    x: Span = Field(description="Lowest and highest x.")
    y: Span = Field(description="Lowest and highest y.")

    def holds(self, x: float, y: float, margin: float = 0.0) -> bool:
        return self.x[0] - margin <= x <= self.x[1] + margin and self.y[0] - margin <= y <= self.y[1] + margin
