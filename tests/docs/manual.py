"""The manual's pages, and the blocks of code in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple, Optional

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?P<fence>```+)(?P<kind>.*)\n(?P<fenced>(?:.*\n)*?)(?P=fence)$"
                   r"(?:\n\n```text\n(?P<shown>(?:.*\n)*?)```$)?"
                   r"|(?<=\n\n)(?P<indented>(?:    .*\n)+)", re.M)


class Block(NamedTuple):
    line: int
    kind: str  # What follows the fence, or nothing if it is indented.
    text: str
    shown: Optional[str]  # A `text` block that comes straight after it.


def blocks_in(page: str) -> list[Block]:
    return [Block(page.count("\n", 0, match.start()) + 1, match["kind"] or "",
                  match["fenced"] or textwrap.dedent(match["indented"]), match["shown"])
            for match in BLOCK.finditer(page)]


def prose_in(page: str) -> str:
    return BLOCK.sub("", page)
