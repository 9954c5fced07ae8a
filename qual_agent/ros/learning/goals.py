"""One goal at a time, whether it came by topic or by action."""

import math
from collections.abc import Callable, Mapping

from qual_agent import Agent
from qual_agent.errors import GoalError
from qual_agent.pacing import Beat
from qual_agent.ros.goal_status import Code, GoalStatus

Listener = Callable[[GoalStatus], None]


class Pursuit:
    """A running goal."""

    def __init__(self, agent: Agent, status: GoalStatus, time_limit: float, listener: Listener | None) -> None:
        self.status, self.time_limit, self.listener = status, time_limit, listener
        self.seconds = 0.0
        self._agent = agent
        self.begin()

    def begin(self) -> None:
        # Twice the steps that fit, so that it is always the time limit that ends a slow attempt.
        most_steps = 2 * math.ceil(self.time_limit / self._agent.period) + 2
        self.attempt = self._agent.attempt(self.status.goal, max_steps=most_steps)


class Goals:
    """`announce` hears each goal begin and end. A goal's own listener also hears each of its steps."""

    def __init__(self, agent: Agent, announce: Listener) -> None:
        self.latest: GoalStatus | None = None
        """How the last goal that was taken up stands."""
        self._agent, self._announce = agent, announce
        self._serial = 0
        self._pursuit: Pursuit | None = None

    @property
    def running(self) -> bool:
        return self._pursuit is not None

    def start(self, text: str, time_limit: float, obstacle: str = "", listener: Listener | None = None) -> GoalStatus:
        """Replace the running goal. Bad text replaces nothing, and an `obstacle` fails the goal at once."""
        self._serial += 1
        status = GoalStatus(goal=text, serial=self._serial)
        try:
            pursuit = Pursuit(self._agent, status, time_limit, listener)
        except GoalError as error:
            return self._tell(status.ended(Code.BAD_GOAL, str(error)), listener)
        self.end(Code.CANCELLED, f'replaced by the goal "{text}"')
        self._pursuit, self.latest = pursuit, status
        if obstacle:
            self.end(Code.STOPPED, obstacle)
        elif pursuit.attempt.status == "failed":
            self.end(Code.UNREACHABLE, pursuit.attempt.reason)
        else:
            self._tell(status, listener)
        return self.latest

    def step(self, observation: Mapping[str, float], beat: Beat) -> dict[str, float]:
        """The next command of the running goal, or rest."""
        if (pursuit := self._pursuit) is None:
            return self._agent.rest()
        pursuit.seconds += beat.seconds
        if pursuit.seconds > pursuit.time_limit:
            self.end(Code.TIMED_OUT, f"not reached in {pursuit.time_limit:g} s")
            return self._agent.rest()
        if beat.broken:
            pursuit.begin()  # A change that came from outside is no success.
        command = pursuit.attempt.step(observation)
        chain = tuple(str(link) for link in pursuit.attempt.chain) if pursuit.listener else ()
        self.latest = pursuit.status = pursuit.status.stepped(chain)
        if pursuit.attempt.status != "running":
            won = pursuit.attempt.status == "succeeded"
            self.end(Code.SUCCEEDED if won else Code.UNREACHABLE, pursuit.attempt.reason)
        elif pursuit.listener:
            pursuit.listener(pursuit.status)
        return command

    def end(self, code: Code, reason: str) -> None:
        """End the running goal, if there is one."""
        if (pursuit := self._pursuit) is not None:
            self._pursuit = None
            self.latest = self._tell(pursuit.status.ended(code, reason), pursuit.listener)

    def _tell(self, status: GoalStatus, listener: Listener | None) -> GoalStatus:
        self._announce(status)
        if listener:
            listener(status)
        return status
