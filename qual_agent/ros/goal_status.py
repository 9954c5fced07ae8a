"""How a goal stands, and the message on `goal_status` that says so."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from qual_agent.errors import InputError


class Code(IntEnum):
    """How a goal ended. The numbers are those of Achieve.action."""

    SUCCEEDED = 0
    BAD_GOAL = 1
    UNREACHABLE = 2
    TIMED_OUT = 3
    CANCELLED = 4
    STOPPED = 5


@dataclass(frozen=True)
class GoalStatus:
    goal: str
    serial: int
    code: Code | None = None
    """None while the goal runs."""
    reason: str = ""
    step: int = 0
    chain: tuple[str, ...] = ()

    @property
    def running(self) -> bool:
        return self.code is None

    @property
    def succeeded(self) -> bool:
        return self.code is Code.SUCCEEDED

    @property
    def status(self) -> str:
        return "running" if self.running else "succeeded" if self.succeeded else "failed"

    def stepped(self, chain: tuple[str, ...]) -> Self:
        return replace(self, step=self.step + 1, chain=chain)

    def ended(self, code: Code, reason: str) -> Self:
        return replace(self, code=code, reason=reason)


def key_values(**values: object) -> list[KeyValue]:
    return [KeyValue(key=key, value=str(value)) for key, value in values.items()]


def status_message(status: GoalStatus) -> DiagnosticStatus:
    code = "" if status.code is None else status.code.name.lower()
    return DiagnosticStatus(
        level=DiagnosticStatus.ERROR if status.status == "failed" else DiagnosticStatus.OK,
        name=status.goal,
        message=status.status,
        values=key_values(
            goal=status.goal,
            serial=status.serial,
            status=status.status,
            reason=status.reason,
            code=code,
            step=status.step,
        ),
    )


def read_status(message: DiagnosticStatus) -> GoalStatus:
    values = {item.key: item.value for item in message.values}
    try:
        code = Code[values["code"].upper()] if values["code"] else None
        return GoalStatus(values["goal"], int(values["serial"]), code, values["reason"], int(values["step"]))
    except (KeyError, ValueError) as error:
        raise InputError(f"this is no status of a goal: {error!r}") from error
