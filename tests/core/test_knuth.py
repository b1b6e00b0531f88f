"""DLX exports keep to what Knuth's programs read, and keep their solutions."""

import io
import re

import pytest

from puzzlelab import count
from puzzlelab.families.cover.dlx import read_dlx
from puzzlelab.io import knuth
from puzzlelab.io.knuth import for_knuth
from puzzlelab.io.source import Source

MANY_COLOURS = "a b | x\na b x\n" + "".join(f"a x:c{n}\nb x:c{n}\n" for n in range(130))


def solutions(text):
    return count(read_dlx(Source("f", io.BytesIO(text.encode()))), strategy="plain").count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_long_name_1 a_long_name_2 i1\na_long_name_1\na_long_name_2 i1\na_long_name_2\ni1\n", 2),
        ("早番の人 遅番の人\n早番の人\n遅番の人\n", 1),
        ("a b | the_white_van\na the_white_van:red\nb the_white_van:red\nb the_white_van:rose\n", 1),
        ("a b | x\na x:赤\nb x:赤\nb x:青\nb\n", 2),
        ("a 0|b 0:999999999|c\na b\na c\nc\n", 2),
        (MANY_COLOURS, 131),
    ],
    ids=range(6),
)
def test_names_colours_and_bounds_fit_and_the_count_stays(text, expected):
    written = for_knuth(text)
    header, *options = (line for line in written.splitlines() if not line.startswith("|"))
    assert all(re.fullmatch(r"\||((\d{1,7}:)?[1-9]\d{0,6}\|)?\w{1,8}", word, re.A) for word in header.split())
    assert all(re.fullmatch(r"\w{1,8}(:\w)?", word, re.A) for line in options for word in line.split())
    assert solutions(written) == solutions(text) == expected


def test_what_fits_is_unchanged_and_a_new_name_is_explained():
    text = "| A rota\n1:2|early late | van\nearly van:r\nlate van:g\n"
    assert for_knuth(text) == text
    assert for_knuth("wednesday\nwednesday\n") == "| i1 is wednesday\ni1\ni1\n"


def test_a_long_line_is_shortened_and_too_many_items_are_pointed_out(monkeypatch):
    monkeypatch.setattr(knuth, "MOST_ITEMS_WITH_BOUNDS", 10)
    names = [f"item_{n:03}" for n in range(12)]
    text = " ".join(f"1:2|{name}" for name in names[:9]) + f"\n{' '.join(names[:9])}\n"
    assert max(map(len, for_knuth(text).splitlines())) <= 90
    with pytest.warns(UserWarning, match="max_cols"):
        for_knuth(" ".join(f"2|{name}" for name in names) + f"\n{names[0]}\n")
