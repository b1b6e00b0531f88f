"""XML edited as text, at the offsets that a parser reports, so that every other byte stays as it is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from html import escape
from xml.parsers import expat

Edit = tuple[int, int, bytes]
"""The offsets between which to replace a part's bytes, and what with."""
_TAG = re.compile(rb"""<(?:[^<>"']++|"[^"]*+"|'[^']*+')*+>""")


@dataclass
class Node:
    """An element, with its offsets: where it starts and ends, and where its content does."""

    prefix: str
    tag: str
    attributes: dict[str, str]
    start: int
    inside: int
    closing: int = 0
    end: int = 0
    children: list[Node] = field(default_factory=list)

    def all(self, tag: str) -> list[Node]:
        return [child for child in self.children if child.tag == tag]

    def opening(self, **changes: object) -> bytes:
        """Its start tag, with attributes changed, or dropped for None."""
        return _opening(self.prefix + self.tag, {**self.attributes, **changes})

    def extended(self, additions: list[Edit], **changes: object) -> list[Edit]:
        """The edits that change its attributes and its content, even if it was written as `<tag/>`."""
        if self.inside < self.end:
            return [(self.start, self.inside, self.opening(**changes)), *additions]
        content = b"".join(text for _, _, text in additions)
        return [
            (self.start, self.end, self.opening(**changes) + content + f"</{self.prefix}{self.tag}>".encode())
        ]

    def appended(self, text: bytes, **changes: object) -> list[Edit]:
        return self.extended([(self.closing, self.closing, text)], **changes)


def _opening(tag: str, attributes: Mapping[str, object]) -> bytes:
    written = "".join(
        f' {key}="{escape(str(value))}"' for key, value in attributes.items() if value is not None
    )
    return f"<{tag}{written}>".encode()


def element(tag: str, content: bytes = b"", /, **attributes: object) -> bytes:
    return _opening(tag, attributes) + content + f"</{tag}>".encode()


def parse(xml: bytes) -> Node:
    parser, stack = expat.ParserCreate(), [Node("", "", {}, 0, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        if not (tag := _TAG.match(xml, parser.CurrentByteIndex)):
            raise ValueError("its XML is not in UTF-8")
        prefix, colon, local = name.rpartition(":")
        stack.append(Node(prefix + colon, local, attributes, *tag.span()))
        stack[-2].children.append(stack[-1])

    def end(_name: str) -> None:
        node = stack.pop()
        is_empty = xml[node.inside - 2 : node.inside] == b"/>"
        node.closing = node.inside if is_empty else parser.CurrentByteIndex
        node.end = node.inside if is_empty else xml.index(b">", node.closing) + 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(xml, True)
    return stack[0].children[0]


def edited(xml: bytes, edits: Iterable[Edit]) -> bytes:
    pieces, done = [], 0
    for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [xml[done:start], text]
        done = end
    return b"".join([*pieces, xml[done:]])


# Adding to a workbook's style sheet.

_AFTER_COLOUR = ("name", "family", "charset", "scheme")


class Styles:
    """The style sheet. Styles are only ever added, so every other cell keeps its own."""

    def __init__(self, xml: bytes) -> None:
        self._xml = xml
        self._lists = {node.tag: node for node in parse(xml).children}
        self._added: dict[str, dict[bytes, int]] = {}

    def _add(self, kind: str, entry: bytes) -> int:
        added = self._added.setdefault(kind, {})
        return added.setdefault(entry, len(self._lists[kind].children) + len(added))

    def coloured(self, number: int, colour: str) -> int:
        """The number of the same style with another colour of text."""
        style = self._lists["cellXfs"].children[number]
        font = self._lists["fonts"].children[int(style.attributes.get("fontId", 0))]
        kept = [child for child in font.children if child.tag != "color"]
        parts = [self._xml[child.start : child.end] for child in kept]
        at = next((index for index, child in enumerate(kept) if child.tag in _AFTER_COLOUR), len(kept))
        parts.insert(at, element(f"{font.prefix}color", rgb=colour))
        changes = {
            "fontId": self._add("fonts", element(f"{font.prefix}font", b"".join(parts))),
            "applyFont": 1,
        }
        content = self._xml[style.inside : style.closing]
        return self._add("cellXfs", element(f"{style.prefix}xf", content, **{**style.attributes, **changes}))

    def adopt(self, xml: bytes) -> list[int]:
        """Add another workbook's styles, and give their numbers here."""
        lists, prefix = (
            {node.tag: node.children for node in parse(xml).children},
            self._lists["cellXfs"].prefix,
        )

        def own(start: int, end: int) -> bytes:
            return re.sub(rb"<(/?)", rb"<\g<1>" + prefix.encode(), xml[start:end])

        numbers = []
        for style in lists["cellXfs"]:
            changes = {}
            for kind in ("font", "fill", "border"):
                used = lists[f"{kind}s"][int(style.attributes[f"{kind}Id"])]
                changes[f"{kind}Id"] = self._add(f"{kind}s", own(used.start, used.end))
                changes[f"apply{kind.title()}"] = 1
            content = own(style.inside, style.closing)
            numbers.append(
                self._add("cellXfs", element(f"{prefix}xf", content, **{**style.attributes, **changes}))
            )
        return numbers

    def saved(self) -> bytes:
        edits = []
        for kind, added in self._added.items():
            node = self._lists[kind]
            edits += node.appended(b"".join(added), count=len(node.children) + len(added))
        return edited(self._xml, edits)
