"""Confidence intervals for counts."""

import math
from dataclasses import dataclass

from scipy.special import betaincinv, gammaincinv


def share_interval(count: int, total: int) -> tuple[float, float]:
    """The exact (Clopper–Pearson) 95% interval, which stays honest at a count of zero."""
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. Independent ones combine by their distances to each end."""

    value: float
    low: float
    high: float

    @classmethod
    def of_count(cls, count: int) -> "Estimate":
        """The exact Poisson interval."""
        low = gammaincinv(count, 0.025) if count else 0
        return cls(count, float(low), float(gammaincinv(count + 1, 0.975)))

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high

    def __add__(self, other: "Estimate") -> "Estimate":
        value = self.value + other.value
        below = math.hypot(self.value - self.low, other.value - other.low)
        above = math.hypot(self.high - self.value, other.high - other.value)
        return Estimate(value, max(value - below, 0), value + above)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        """Donner and Zou's interval for a ratio. `other` must lie above zero."""
        product = self.value * other.value
        low_term = self.low * (2 * self.value - self.low)
        high_term = self.high * (2 * self.value - self.high)
        low_root = math.sqrt(product**2 - low_term * other.high * (2 * other.value - other.high))
        narrowing = other.low * (2 * other.value - other.low)
        high_root = math.sqrt(product**2 - high_term * narrowing)
        low = low_term / (product + low_root) if self.low else 0
        return Estimate(self.value / other.value, low, (product + high_root) / narrowing)

    def capped(self, most: float) -> "Estimate":
        return Estimate(min(self.value, most), min(self.low, most), min(self.high, most))
