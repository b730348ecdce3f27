"""Tests of many games or mails take a small sample, and their full size under `--long`."""

long = False


def size(quick, full):
    return full if long else quick
