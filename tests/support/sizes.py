"""Tests of many games or mails take a small sample, and their full size under `--long`."""

long = False


def size(quick, full):
    return full if long else quick


def sample(cases, quick):
    """That many of the cases, evenly spread, or all of them."""
    cases = list(cases)
    count = min(size(quick, len(cases)), len(cases))
    return [cases[number * len(cases) // count] for number in range(count)]
