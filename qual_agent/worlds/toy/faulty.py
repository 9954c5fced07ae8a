"""Panels in which a skill cannot be taken for granted. Nothing that is sensed shows the fault."""

from qual_agent.worlds.toy.panel import Device, PanelWorld
from qual_agent.worlds.world import Command

SHORT_EPISODE = 100  # steps, so that a run holds many
LAPSE = 15  # steps for which a slipping button stays dead or alive: about one try
WALL = 0.5  # on the first axis


class FaultyButton(PanelWorld):
    """A lamp that is lit by pressing at a place. The button `jams` in some episodes, and `slips` now and then."""

    def __init__(self, seed: int, jams: float = 0.0, slips: float = 0.0):
        self._jams, self._slips, self._slipping = jams, slips, False
        super().__init__(1, 2, [Device("lamp", "momentary", (((0.55, 0.85),),), ("m1", 0.5))], seed)

    @property
    def ended(self) -> bool:
        return self._steps >= SHORT_EPISODE

    def reset(self) -> None:
        super().reset()
        self._jammed = self._random.random() < self._jams

    def step(self, command: Command) -> None:
        if self._steps % LAPSE == 0:
            self._slipping = self._random.random() < self._slips
        super().step({**command, "m1": 0.0} if self._jammed or self._slipping else command)


class GatedPanel(PanelWorld):
    """The lamp lies beyond a wall that is open only while `gate` is on. An episode starts on the near side."""

    def __init__(self, seed: int):
        gate = Device("gate", "toggle", (((0.1, 0.3),),), ("m1", -0.5))
        super().__init__(1, 2, [gate, Device("lamp", "momentary", (((0.7, 0.9),),), ("m1", 0.5))], seed)

    @property
    def ended(self) -> bool:
        return self._steps >= 2 * SHORT_EPISODE

    def reset(self) -> None:
        super().reset()
        self._pointer[0] *= WALL

    def step(self, command: Command) -> None:
        before = self._pointer[0]
        super().step(command)
        if not self._states["gate"] and (before < WALL) != (self._pointer[0] < WALL):
            self._pointer[0] = before
