"""Goes through a program once, and works out which paths reach the library.

The program is a syntax tree of `ast`, into which JavaScript is translated too. A language is a subclass of
`Statements` that knows its library.
"""
