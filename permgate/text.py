"""Bytes to text. Every file that permgate reads is UTF-8, with or without a byte order mark."""

from permgate.errors import PermgateError


def decoded(content: bytes) -> str:
    """Give the text of a file that is someone else's. A bad byte is kept, as Python keeps one in a path."""
    return content.decode("utf-8-sig", "surrogateescape")


def decoded_strictly(content: bytes, path: str) -> str:
    """Give the text of a settings file, where a bad byte could change what a rule means."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise PermgateError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
