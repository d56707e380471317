"""How sure a share is that was counted on few answers."""

TAIL = 0.025


def share_interval(hits: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval."""
    from scipy.special import betaincinv  # slow to import, and few pages need it

    misses = total - hits
    low = betaincinv(hits, misses + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1
    return float(low), float(high)
