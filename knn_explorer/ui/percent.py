"""Shares as text."""


def percent(share: float, decimals: int = 0) -> str:
    """Write a share from 0 to 1. Only all is 100%, and only none is 0%: else digits are added.

    >>> percent(199 / 200), percent(1), percent(0.0004), percent(0.9688, 1)
    ('99.5%', '100%', '0.04%', '96.9%')
    """
    while 0 < share < 1 and decimals < 6 and float(f"{100 * share:.{decimals}f}") in (0, 100):
        decimals += 1
    return f"{100 * share:.{decimals}f}%"
