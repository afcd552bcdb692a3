"""Shares as text."""

from functools import lru_cache


@lru_cache(maxsize=4096)  # A curve has hundreds of shares, and few that differ.
def percent(share: float, decimals: int = 0) -> str:
    """Write a share from 0 to 1. Only all is 100%, and only none is 0%: else digits are added.

    >>> percent(199 / 200), percent(1), percent(0.0004), percent(0.9688, 1)
    ('99.5%', '100%', '0.04%', '96.9%')
    """
    number = f"{100 * share:.{decimals}f}"
    if 0 < share < 1 and decimals < 6 and float(number) in (0, 100):
        return percent(share, decimals + 1)
    return f"{number}%"
