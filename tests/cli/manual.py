"""The manual's examples and links."""

import re
from dataclasses import dataclass

from helpers import ROOT
from markdown_it import MarkdownIt

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("benchmarks/**/*.md")])
TUTORIAL = ROOT / "docs" / "tutorial.md"


@dataclass
class Example:
    command: str
    output: str

    def assert_matches(self, printed):
        """Line breaks may differ, and "..." stands for anything."""
        rest = " ".join(printed.split())
        for part in self.output.split("..."):
            _, found, rest = f" {rest}".partition(" ".join(part.split()) or " ")
            assert found, f"$ {self.command}\ndoes not print\n{part}\nbut\n{printed}"


def tokens_of(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


def examples_in(text):
    """Each "$ command" of a code block, with the output under it."""
    blocks = (token.content for token in tokens_of(text) if token.type == "fence")
    steps = (step for block in blocks for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:])
    return [Example(*step.replace("\\\n", "").split("\n", 1)) for step in steps]


def ticket(number):
    return examples_in(TUTORIAL.read_text().split("\n## Ticket ")[number])


def anchors_of(page):
    tokens = tokens_of(page.read_text())
    headings = (tokens[i + 1] for i, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}


def broken_links(page):
    inline = (child for token in tokens_of(page.read_text()) for child in token.children or [])
    for link in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if "://" in link or (target.exists() and (not anchor or anchor in anchors_of(target))):
            continue
        yield f"{page.name}: {link}"
