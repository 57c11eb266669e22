"""Confidence intervals for counts."""

from scipy.special import betaincinv


def share_interval(count: int, total: int) -> tuple[float, float]:
    """The exact (Clopper–Pearson) 95% interval, which stays honest at a count of zero."""
    low = betaincinv(count, total - count + 1, 0.025) if count else 0
    high = betaincinv(count + 1, total - count, 0.975) if count < total else 1
    return float(low), float(high)
