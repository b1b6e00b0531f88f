"""The cases as JUnit XML, which CI systems show as tests."""

import time
from xml.etree import ElementTree

from puzzlelab.errors import PuzzleError
from puzzlelab.io.text import printable
from puzzlelab.verbs.verify.report import VerifyReport


class JUnit:
    """A fault is a failure. A case that is left open is an error, so that it never looks like a pass."""

    def __init__(self, name: str) -> None:
        self._suite = ElementTree.Element("testsuite", name=_text(f"puzzlelab verify {name}"))
        self._name = _text(name)
        self._began = self._last = time.perf_counter()

    def add(self, place: str, report: VerifyReport | PuzzleError) -> None:
        seconds, self._last = time.perf_counter() - self._last, time.perf_counter()
        case = ElementTree.SubElement(
            self._suite, "testcase", name=_text(place), classname=self._name, time=f"{seconds:.3f}"
        )
        if isinstance(report, PuzzleError):
            ElementTree.SubElement(case, "error", type="bad-input", message=_text(str(report)))
        elif not report.passed:
            message = _text(report.details[0] if report.details else report.status)
            tag = "failure" if report.fault else "error"
            ElementTree.SubElement(case, tag, type=report.fault or "open", message=message).text = _text(
                str(report)
            )

    def to_xml(self) -> bytes:
        kinds = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
        totals = {name: str(len(self._suite.findall(path))) for name, path in kinds.items()}
        self._suite.attrib |= totals | {"time": f"{self._last - self._began:.3f}"}
        (root := ElementTree.Element("testsuites")).append(self._suite)
        ElementTree.indent(root)
        return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _text(text: str) -> str:
    """XML cannot hold control characters, which a solver may print."""
    lines = (printable(line).encode(errors="replace").decode() for line in text.split("\n"))
    return "\n".join(lines).replace("\ufffe", "?").replace("\uffff", "?")
