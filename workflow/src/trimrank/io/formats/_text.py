"""From bytes to lines of text."""

import io
from collections.abc import Iterator

import chardet

from trimrank.io._limits import LIMITS, DataError, check_limit, quoted

_NOT_TEXT = "this is not text, nor a workbook or a Parquet file."


def find_encoding(content: bytes, source: str, given: str | None, learned: str | None) -> str:
    """The encoding to use. That of the training file holds unless this file is in Unicode."""
    if given:
        return given
    length = 100_000 if content.isascii() else len(content)
    found = chardet.detect(
        content,
        max_bytes=length,
        prefer_superset=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
    )["encoding"]
    if found is None:
        raise DataError(f"{source}: {_NOT_TEXT}")
    if is_unicode(found):
        return found.upper()
    if learned and not is_unicode(learned):
        return learned
    return "ascii" if found == "Windows-1252" and content.isascii() else found


def is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def count_lines(content: bytes) -> int:
    """About how many lines there are, which is quick enough to refuse a file before parsing it."""
    return max(content.count(b"\n"), content.count(b"\r"))


def text_lines(content: bytes, encoding: str, source: str) -> Iterator[str]:
    """The lines, with any kind of line end and no byte-order mark."""
    check_limit(source, "rows", count_lines(content) - 1)
    longest = LIMITS["characters in one line"]
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding, errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if len(line) > longest:
                check_limit(f"{source}, line {number}", "characters in one line", len(line))
            if "\0" in line:
                raise DataError(f"{source}, line {number}: {_NOT_TEXT}")
            if not line.isascii():
                line.encode()  # fails on the escapes of bad bytes, so that we know their line
            yield line.lstrip("\ufeff\x1a")
    except LookupError:
        raise DataError(f"--encoding {quoted(encoding)} is not an encoding of text.") from None
    except UnicodeError as error:
        where = f"{source}, line {number}" if isinstance(error, UnicodeEncodeError) else source
        raise DataError(
            f"{where}: this is not {encoding} text. "
            "Save the file as UTF-8, or name its encoding with --encoding."
        ) from None
