import gzip
import io
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from puzzlelab.errors import PuzzleError
from puzzlelab.io.source import MAX_LINE_BYTES, MAX_WHOLE_BYTES, Source

CHUNK = 1 << 17
ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp932",
    "euc_jp",
    "iso2022_jp",
]


def source(content):
    return Source("f", io.BytesIO(content))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    "text", ["問題１\n８・・　２\n", "８　　　　　　　　\n　　３６　　　　　\n", "１２３４\n", "a = 1\n"]
)
def test_the_encoding_is_found(encoding, text):
    assert source(text.encode(encoding)).text() == text
    assert list(source(text.encode(encoding)).lines()) == text.splitlines()


def test_western_windows_text_is_not_taken_for_japanese():
    assert source("8··\xa0·2 café".encode("cp1252")).text() == "8··\xa0·2 café"


@pytest.mark.parametrize("text", ["8 · · · ·\n", "8□□□□\n", "┌─┬─┐\n│1│2│\n", "\x1b[1m8°°°\x1b[0m\n"])
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert source((text * 9).encode()).text() == text * 9


@pytest.mark.parametrize(
    ("encoding", "last"), [("cp1252", "# Rätsel für Anfänger"), ("cp932", "# 数独の問題")]
)
def test_the_encoding_may_show_only_late_in_a_stream(encoding, last):
    lines = [*["123"] * CHUNK, last]
    assert list(source("\n".join(lines).encode(encoding)).lines()) == lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("shift", range(4))
def test_lines_survive_the_edges_of_chunks(encoding, end, shift):
    lines = ["x" * shift, *["８1"] * (CHUNK // 3)]
    assert list(source(end.join(lines).encode(encoding)).lines()) == lines


@given(st.text("ab\r\n", max_size=30))
def test_any_line_ends(text):
    assert list(source(text.encode()).lines()) == text.splitlines()


@given(st.binary(max_size=300))
def test_any_bytes_give_whole_lines_of_utf8(content):
    for chunk in source(content).chunks():
        assert chunk.decode().endswith("\n")
        assert b"\r" not in chunk


def test_short_reads_are_not_the_end():
    class Trickle(io.BytesIO):
        def read(self, size):
            return super().read(min(size, 3))

    assert Source("f", Trickle(b"one\ntwo\n")).text() == "one\ntwo\n"


def test_a_file_read_whole_can_still_give_lines():
    both = source(b"a\n" * CHUNK)
    assert len(both.data) == 2 * len(list(both.lines()))


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_long_line_is_refused_with_its_number(end):
    with pytest.raises(PuzzleError, match="f:3: the line is over the limit"):
        list(source(b"a\r\nb\r\n" + b"c" * (MAX_LINE_BYTES + 1) + end).chunks())


def test_a_vast_file_is_not_read_whole():
    with pytest.raises(PuzzleError, match="over the limit of 16 MB"):
        source(bytes(MAX_WHOLE_BYTES + 1)).text()


def test_a_folder_is_named(tmp_path):
    with pytest.raises(PuzzleError, match=tmp_path.name):
        Source.open(tmp_path)


def test_gzip_is_unpacked_as_a_stream_and_takes_the_inner_suffix(tmp_path):
    lines = [Random(number).randbytes(20).hex() for number in range(20_000)]
    half = "".join(f"{line}\n" for line in lines).encode()
    (tmp_path / "p.sdm.gz").write_bytes(gzip.compress(half, 1) * 2)
    opened = Source.open(tmp_path / "p.sdm.gz")
    assert (opened.suffix, opened.share_read() < 0.5) == (".sdm", True)
    assert list(opened.lines()) == lines * 2


def test_damaged_and_vast_gzip_is_refused(monkeypatch):
    packed = gzip.compress(b"1\n" * 500_000)
    with pytest.raises(PuzzleError, match="f: the gzip data is damaged or cut short"):
        Source("f", io.BytesIO(packed[:-20])).text()
    monkeypatch.setattr("puzzlelab.io.source.MAX_GUNZIPPED_BYTES", 300_000)
    with pytest.raises(PuzzleError, match="unpacks to over the limit"):
        list(Source("f", io.BytesIO(packed)).lines())
