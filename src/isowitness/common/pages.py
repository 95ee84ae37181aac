"""One HTML file that needs no other: no scripts, no links to assets, all text escaped."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2
import pandas as pd

from isowitness.common.files import write_atomically


@dataclass(frozen=True)
class Table:
    """Shown without its index, and cut after `max_rows` with a note that says so."""

    frame: pd.DataFrame
    caption: str = ""
    max_rows: int = 50

    @property
    def numeric_columns(self) -> list[bool]:
        return [dtype.kind in "iuf" for dtype in self.frame.dtypes]

    @property
    def rows(self) -> list[list[str]]:
        visible = self.frame.head(self.max_rows).astype(object)
        return [[format_cell(cell) for cell in row] for row in visible.to_numpy()]


@dataclass(frozen=True)
class Picture:
    path: str | Path  # a PNG file
    caption: str

    @property
    def base64_data(self) -> str:
        return base64.b64encode(Path(self.path).read_bytes()).decode()


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Section:
    """A plain string is a paragraph. A `collapsed` section opens on a click."""

    title: str
    parts: Sequence[Part]
    collapsed: bool = False


Part = str | Table | Picture | Bullets | Section


def format_cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}" if value else "0"
    return str(value)


def write_page(
    path: str | Path, title: str, sections: Sequence[Section], subtitle: str = ""
) -> None:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["kind"] = lambda part: type(part).__name__
    source = files("isowitness.common").joinpath("page.html").read_text()
    page = environment.from_string(source).render(title=title, subtitle=subtitle, sections=sections)
    with write_atomically(path) as partial:
        partial.write_text(page)
