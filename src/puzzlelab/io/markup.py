"""A whole XML document. No DTD is fetched, and no entity of the file's own is expanded."""

import re
from html.entities import name2codepoint
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from puzzlelab.errors import PuzzleError


def xml_root(text: str) -> Element:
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
