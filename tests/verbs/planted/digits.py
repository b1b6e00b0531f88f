import json

FAULTS = {
    "starts at zero": "all",
    "stops too soon": "all",
    "counts a digit once a number": "count",
    "ignores the digit": "one",
    "works in base ten": "one",
    "skips the number after a solution": "count",
}


def solutions(line, fault):
    puzzle = json.loads(line)
    digit = 1 if fault == "ignores the digit" else puzzle["digit"]
    base = 10 if fault == "works in base ten" else puzzle["base"]
    last = base ** (base - 1) if fault == "stops too soon" else digit * base**base
    if fault == "starts at zero":
        yield "0"

    def times_written(n):
        total, place = 0, 1
        while place <= n:
            above, here, below = n // place // base, n // place % base, n % place
            total += above * place + (place if here > digit else below + 1 if here == digit else 0)
            place *= base
        return total

    def numbers_that_hold_it(n):
        return sum(any(m // base**p % base == digit for p in range(base + 1)) for m in range(n + 1))

    times = numbers_that_hold_it if fault == "counts a digit once a number" else times_written
    n = 1
    while n <= last:
        written = times(n)
        if written == n:
            yield str(n)
            n += fault == "skips the number after a solution"
        n = max(n + 1, written, n + (n - written) // (base + 2))
