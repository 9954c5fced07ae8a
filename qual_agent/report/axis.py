"""An axis of a plot. Places are percentages, so a plot stretches to any width while its text stays one size."""

from dataclasses import dataclass

from matplotlib.ticker import MaxNLocator

ROUND_STEPS = [1, 2, 5, 10]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    label: str = ""
    upward: bool = False

    @staticmethod
    def around(low: float, high: float, margin: float, label: str = "") -> "Axis":
        """With a share of its length added at each end. One for a single value still has a length."""
        room = margin * (high - low) if high > low else abs(low) / 2 or 1.0
        return Axis(low - room, high + room, label)

    def at(self, value: float) -> float:
        """From the left, or from the top. A value beyond an end is put at that end."""
        share = min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)
        return round(100 * (1 - share if self.upward else share), 2)

    def span(self, low: float, high: float) -> tuple[float, float]:
        """Where a range starts, and how long it is."""
        start, end = sorted((self.at(low), self.at(high)))
        return start, round(end - start, 2)

    def value(self, share: float) -> float:
        return self.low + share * (self.high - self.low)

    def ticks(self, most: int = 5, *, whole: bool = False) -> list[tuple[float, str]]:
        values = MaxNLocator(most, steps=ROUND_STEPS, integer=whole).tick_values(self.low, self.high)
        inside = (float(value) for value in values if self.low <= value <= self.high)
        return [(self.at(value), f"{value + 0.0:,.9g}".replace("-", "\N{MINUS SIGN}")) for value in inside]
