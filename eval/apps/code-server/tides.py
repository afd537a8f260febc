def highest(levels: list[int]) -> int:
    best = 0
    for level in levels:
        if level < best:
            best = level
    return best
