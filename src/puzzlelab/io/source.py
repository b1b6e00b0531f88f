"""A file or standard input, read once as a stream, in whatever encoding it was saved, gzipped or not."""

import codecs
import io
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from puzzlelab.errors import PuzzleError, excerpt
from puzzlelab.io.links import is_url

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from puzzlelab.io.workbook.sheets import Sheet

MAX_LINE_BYTES = 4 << 20
MAX_WHOLE_BYTES = 16 << 20
"""For formats that are read whole. Those that stream have no limit on size."""
MAX_GUNZIPPED_BYTES = 4 << 30
_CHUNK_BYTES = 1 << 17
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp932", "euc_jp", "iso2022_jp_ext", "cp1252"]
_UNMARKED_UTF16 = ["utf_16_le", "utf_16_be"]

_UNREADABLE = {
    b"%PDF": "a PDF; type the puzzle as text",
    b"\x89PNG": "a picture; type the puzzle as text",
    b"\xff\xd8\xff": "a picture; type the puzzle as text",
    b"\xfd7zXZ": "packed by xz; unpack it first",
    b"BZh9": "packed by bzip2; unpack it first",
    b"{\\rtf": "rich text; save it as plain text",
}


class Source:
    def __init__(self, name: str, stream: BinaryIO, path: Path | None = None) -> None:
        self.name = name
        self.path = path
        self.suffix = path.suffix.lower() if path else ""
        self._stream = stream
        self._size = path.stat().st_size if path else 0
        self._bytes_read = 0
        self._is_gzipped = False
        self.head = self._read()
        """The first bytes, for telling the format."""
        if self.head.startswith(b"\x1f\x8b"):
            self._gunzip()
        self.is_workbook = self.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        self.is_all_in_head = len(self.head) < _CHUNK_BYTES

    @classmethod
    def open(cls, name: str | Path) -> "Source":
        if str(name) == "-":
            if sys.stdin is None:
                raise PuzzleError("standard input is closed")
            return cls("standard input", sys.stdin.buffer)
        try:
            return cls(str(name), Path(name).open("rb"), Path(name))
        except OSError as error:
            if is_url(str(name)):
                raise PuzzleError(
                    f"{excerpt(name)}: this link holds no puzzle that can be read here, and no page is"
                    " fetched; save the puzzle to a file, and name that"
                ) from None
            raise PuzzleError(f"{name}: {error.strerror}") from None

    @cached_property
    def head_text(self) -> str:
        return _as_text(self.head)

    @cached_property
    def unreadable(self) -> str | None:
        """What the file is and what to do about it, if it is not text."""
        kind = next((kind for mark, kind in _UNREADABLE.items() if self.head.startswith(mark)), None)
        sample = self.head_text[:2000]
        is_binary = len(re.findall("[\0-\x08\x0e-\x19]", sample)) > max(2, len(sample) // 25)
        return kind or ("neither text nor a workbook" if is_binary else None)

    @cached_property
    def data(self) -> bytes:
        """The whole file."""
        whole = bytearray()
        for chunk in self._raw_chunks():
            whole += chunk
            if len(whole) > MAX_WHOLE_BYTES:
                raise PuzzleError(
                    f"{self.name}: over the limit of {MAX_WHOLE_BYTES >> 20} MB for this format"
                )
        return bytes(whole)

    @cached_property
    def sheets(self) -> "list[Sheet]":
        """The visible ones, if `is_workbook`."""
        from puzzlelab.io.workbook.sheets import read_sheets

        return read_sheets(self.name, self.data)

    def text(self) -> str:
        return _as_text(self.data)

    def chunks(self) -> Iterator[bytes]:
        """Runs of whole lines, as UTF-8, each line ended by one line feed."""
        rest, lines_read = b"", 0
        for chunk in _in_utf8(self._raw_chunks()):
            # A final carriage return waits: its line feed may be in the next chunk.
            end = chunk.rfind(b"\n") + 1
            end = max(end, chunk.rfind(b"\r", end, -1) + 1)
            if len(rest) + len(chunk) > MAX_LINE_BYTES and _first_width(rest + chunk) > MAX_LINE_BYTES:
                raise PuzzleError(
                    f"{self.name}:{lines_read + 1}: the line is over the limit of {MAX_LINE_BYTES >> 20} MB"
                )
            if end:
                whole, count = _as_utf8_lines(b"".join((rest, memoryview(chunk)[:end])))
                lines_read += count
                rest = chunk[end:]
                yield whole
            else:
                rest += chunk
        if rest:
            yield _as_utf8_lines(rest + b"\n")[0]

    def lines(self) -> Iterator[str]:
        for chunk in self.chunks():
            yield from chunk.decode().split("\n")[:-1]

    def share_read(self) -> float | None:
        return min(1.0, self._bytes_read / self._size) if self._size else None

    def _gunzip(self) -> None:
        """Go on as the file within. It is unpacked a chunk at a time, so every other limit holds for it."""
        import gzip

        packed = _Joined(self.head, self._read_stream)
        self._unpacked, self._is_gzipped = gzip.GzipFile(fileobj=packed), True
        if self.path and self.suffix == ".gz":
            self.suffix = Path(self.path.stem).suffix.lower()
        self.head = self._read()

    def _read(self) -> bytes:
        """A whole chunk, unless the input ends first."""
        if not self._is_gzipped:
            return self._read_stream()
        try:
            chunk = self._unpacked.read(_CHUNK_BYTES)
        except (OSError, EOFError, zlib.error):
            raise PuzzleError(f"{self.name}: the gzip data is damaged or cut short") from None
        if self._unpacked.tell() > MAX_GUNZIPPED_BYTES:
            raise PuzzleError(f"{self.name}: it unpacks to over the limit of {MAX_GUNZIPPED_BYTES >> 30} GB")
        return chunk

    def _read_stream(self) -> bytes:
        chunk = b""
        try:
            while len(chunk) < _CHUNK_BYTES and (more := self._stream.read(_CHUNK_BYTES - len(chunk))):
                chunk += more
                if self._stream.isatty():  # a second read would wait for a second Ctrl-D
                    break
        except OSError as error:
            raise PuzzleError(f"{self.name}: {error.strerror}") from None
        self._bytes_read += len(chunk)
        if len(chunk) < _CHUNK_BYTES and self.path:
            self._stream.close()
        return chunk

    def _raw_chunks(self) -> Iterator[bytes]:
        if "data" in self.__dict__:
            yield self.data
            return
        chunk = self.head
        yield chunk
        while len(chunk) == _CHUNK_BYTES:
            yield (chunk := self._read())


class _Joined(io.BytesIO):
    """A chunk that was already read and those after it, as one stream."""

    def __init__(self, first: bytes, read_chunk: Callable[[], bytes]) -> None:
        super().__init__(first)
        self._read_chunk, self._has_more = read_chunk, len(first) == _CHUNK_BYTES

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        if self._has_more and size and len(data) < size:
            _Joined.__init__(self, self._read_chunk(), self._read_chunk)
            data += super().read(size - len(data))
        return data


def _as_text(data: bytes) -> str:
    return _tidy(b"".join(_in_utf8([data])).decode())


def _in_utf8(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Plain ASCII passes as it is. The first chunk with anything else settles the encoding of the rest."""
    chunks = iter(chunks)
    for chunk in chunks:
        if chunk.isascii() and b"\0" not in chunk and b"\x1b" not in chunk:
            yield chunk
        else:
            yield from map(str.encode, codecs.iterdecode(chain([chunk], chunks), _encoding(chunk), "replace"))


def _encoding(sample: bytes) -> str:
    """UTF-8, unless the bytes rule that out: charset-normalizer expects prose, and misjudges some grids."""
    is_wide, is_cut = b"\0" in sample, len(sample) == _CHUNK_BYTES
    if not is_wide and b"\x1b$" not in sample:  # UTF-16 and ISO-2022-JP can be valid UTF-8 too
        with suppress(UnicodeDecodeError):
            codecs.utf_8_decode(sample, "strict", not is_cut)
            return "utf_8"
    if is_cut and not is_wide:  # half a character would rule its encoding out
        sample = sample[: max(map(sample.rfind, b"\n\r")) + 1] or sample
    from charset_normalizer import from_bytes

    # A grid of symbols counts as a mess, so no candidate is dropped for that.
    candidates = _ENCODINGS + _UNMARKED_UTF16 * is_wide
    best = from_bytes(sample, threshold=100, cp_isolation=candidates, preemptive_behaviour=False).best()
    return best.encoding if best else "utf_8"


def _tidy(text: str) -> str:
    # DOS ends a file with Ctrl-Z, and files that were joined have byte-order marks inside.
    return text.replace("\ufeff", "").replace("\x1a", "").replace("\r\n", "\n").replace("\r", "\n")


def _first_width(data: bytes) -> int:
    return min(end if (end := data.find(mark)) >= 0 else len(data) for mark in (b"\n", b"\r"))


def _as_utf8_lines(data: bytes) -> tuple[bytes, int]:
    """The lines in UTF-8 with bare line feeds, and their number.

    `replace` of one byte runs on memchr, so it also counts faster than `count` does.
    """
    if data.isascii() and b"\x1a" not in data:
        bare = data.replace(b"\r", b"")
        if not (returns := len(data) - len(bare)):
            return data, len(data) - len(data.replace(b"\n", b""))
        width = max(2, data.find(b"\n") + 1)
        if data[width - 2 :: width] == b"\r" * returns and data[width - 1 :: width] == b"\n" * returns:
            return bare, len(bare) - len(bare.replace(b"\n", b""))
    whole = _tidy(data.decode()).encode()
    return whole, whole.count(b"\n")


def xml_root(text: str) -> "Element":
    """A whole XML document. No DTD is fetched, and no entity of the file's own is expanded."""
    from html.entities import name2codepoint
    from xml.etree.ElementTree import ParseError
    from xml.parsers.expat import ErrorString

    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    # HTML's names, such as &copy;, are usually declared in a DTD elsewhere.
    text = re.sub(r"&(\w+);", lambda it: f"&#{n};" if (n := name2codepoint.get(it[1])) else it[0], text)
    try:
        root: Element = fromstring(text.lstrip())
    except ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise PuzzleError(f"the XML is damaged at line {line}: {ErrorString(error.code)}") from None
    except DefusedXmlException:
        raise PuzzleError("the XML declares entities, which are not expanded; delete its <!ENTITY>") from None
    return root
