"""Readers for the design and map files of MegaMek and Solaris Skunk Werks.

Each takes a file's bytes, and returns a `Design` or a `Sheet` or raises `InvalidDataError`.
docs/checking-files.md lists what they accept.
"""
