"""What the manual links to and quotes is there."""

import re
import unittest
from pathlib import Path

from manual import PAGES, ROOT, blocks_in, prose_in

PATH = r"`((?:app|engine|examples|packaging|resources|tests|widgets)/[\w./*-]*)`"


def anchors_in(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_in(page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def without_spacing(code: str) -> str:
    return " ".join(code.split())


class ReferencesTest(unittest.TestCase):
    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            prose = re.sub("`.*?`", "", prose_in(page.read_text()))
            for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose):
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_in(target))

    def test_the_readme_lists_every_page(self) -> None:
        readme, *others = PAGES
        table = readme.read_text().partition("## Manual")[2]
        self.assertEqual([page.name for page in others if f"(docs/{page.name})" not in table], [])

    def test_paths_exist(self) -> None:
        for page in PAGES:
            for path in re.findall(PATH, page.read_text()):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue(any(ROOT.glob(path)))

    def test_quoted_code_is_in_the_sources(self) -> None:
        files = [file for folder in ("engine", "examples", "widgets") for file in (ROOT / folder).rglob("*")
                 if file.suffix in (".cpp", ".h", ".txt")]
        sources = without_spacing("".join(file.read_text() for file in files))
        for page in PAGES:
            for block in blocks_in(page.read_text()):
                if block.kind in ("cpp", "cmake"):
                    self.assertTrue(without_spacing(block.text) in sources, f"{page.name}:{block.line}")

    def test_the_steps_for_contributors_point_at_real_code(self) -> None:
        new_kind = (ROOT / "docs/architecture.md").read_text().split("## A kind of object")[1].split("\n## ")[0]
        pages = new_kind + (ROOT / "docs/contributing.md").read_text()
        steps = re.findall(r"^\| \d+\. .* \| (.*) \| `(.*)` \|$", pages, re.M)
        self.assertTrue(steps)
        for files, code in steps:
            for path in re.findall(PATH, files):
                self.assertTrue(code in (ROOT / path).read_text(), f"{path} has no {code}")
