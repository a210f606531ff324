"""Finds the place where each placeholder stands, and so how a value must be written there.

A language is a module with `read(skeleton) -> Reading`, and a line in the table of `languages`.
"""
