"""Text to a small IR. The only package that knows tree-sitter and its quirks.

`parser` is left out here, since a file tool's call needs none of it.
"""

from permgate.syntax.alignment import Placement, align, shifted
from permgate.syntax.lexicon import KEYWORDS, Dialect

__all__ = ["KEYWORDS", "Dialect", "Placement", "align", "shifted"]
