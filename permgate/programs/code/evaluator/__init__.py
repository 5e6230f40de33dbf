"""Goes through a program once, and works out which strings reach the functions that it doesn't define.

The program is a syntax tree of `ast`, into which JavaScript is translated too. A language is a subclass
of `Statements` that knows its library.

Only names are followed with care. Objects are blunt: a class, its subclasses and all their instances are
one dictionary. Whatever isn't modelled falls to the rule in `unknown_functions`.
"""
