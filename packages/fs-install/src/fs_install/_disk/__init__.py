"""The work on single entries, which runs in the caller's process or in workers alike.

Workers import nothing else, and their start-up is a good part of a re-install. So this package
uses only light parts of the standard library, and its records are named tuples, not attrs classes.
"""
