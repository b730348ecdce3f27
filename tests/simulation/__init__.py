"""A whole site, with people who send anything and a world that goes wrong, all from one seed.

`people` makes up `steps`, `world` carries them out and keeps a `transcript`, `oracle` holds the
transcript to the five promises, and `shrinking` cuts a failing run down to a short test.
"""
