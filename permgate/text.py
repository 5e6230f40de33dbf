"""Bytes to text and back. Every file that permgate reads is UTF-8, with or without a byte order mark."""

from codecs import BOM_UTF8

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


def decoded_for_editing(content: bytes, path: str) -> str:
    """Give the text of a settings file with plain line ends. `encoded_like` undoes this."""
    return decoded_strictly(content, path).replace("\r\n", "\n")


def encoded_like(original: bytes, text: str) -> bytes:
    """Give an edited text with the line ends and the byte order mark that its file had."""
    content = (text.replace("\n", "\r\n") if b"\r\n" in original else text).encode()
    return BOM_UTF8 + content if original.startswith(BOM_UTF8) else content
