"""Pairing someone else's commands with the observations that they answer."""

from collections import deque

Values = dict[str, float]

COMMANDS_KEPT = 100
COMMAND_LIFE = 0.25
"""Seconds for which a command holds, after which the motor node rests the arm."""


class Watched:
    """An observation's command is known only when the next observation comes, so each pair is one step late."""

    def __init__(self, rest: Values) -> None:
        self._rest = self._held = rest
        self._held_for = 0.0
        self._heard: deque[tuple[float, Values]] = deque(maxlen=COMMANDS_KEPT)
        self._previous: tuple[float, Values] | None = None

    def hear(self, stamp: float, command: Values) -> None:
        self._heard.append((stamp, {motor: command.get(motor, rest) for motor, rest in self._rest.items()}))

    def pair(self, stamp: float, observation: Values, seconds: float) -> tuple[Values, Values] | None:
        """Given the next observation, the one before it and the command that was in force between them."""
        previous, self._previous = self._previous, (stamp, observation)
        if previous is None:
            return None
        # A teleoperator's stamps may be of any clock, so they count only when they name an observation.
        stamps = [heard for heard, _ in self._heard]
        if previous[0] in stamps:
            count = stamps.index(previous[0]) + 1
        else:
            count = stamps.index(stamp) if stamp in stamps else len(stamps)
        self._held_for = 0.0 if count else self._held_for + seconds
        for _ in range(count):
            _, self._held = self._heard.popleft()
        return previous[1], self._held if self._held_for < COMMAND_LIFE else self._rest
