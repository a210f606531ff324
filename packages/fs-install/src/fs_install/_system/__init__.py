"""System calls, and the worker processes that share out the work on entries.

Work for a worker is a *step*: a function that takes the open folder and a batch of entries. A
worker imports each step's module, so those modules keep to light parts of the standard library,
and their records are named tuples rather than attrs classes.
"""
