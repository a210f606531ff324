"""Writes each value so that the programs which read the file get exactly it.

A placeholder stands in a stack of languages, such as Python in a here-document in a shell script.
A language is a function `read(skeleton) -> Reading`, and a line in the table of `languages`. It
says how text is written at each of its own places, and which excerpts are another language's.
`core.layer` does the rest: it writes a value for the innermost place, then for each one around it.
"""
