"""Pieces of HTML. Text is escaped here, so only what these return may be joined into a page."""

import base64
import io
from html import escape
from typing import Any

from matplotlib.figure import Figure

STYLE = """
body { font-family: system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem;
       color: #1c1917; background: white; line-height: 1.4; }
h1, h3, p, li, td { overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid #ddd; margin-top: 2.5rem; }
nav a { margin-right: 1rem; white-space: nowrap; }
img { display: block; max-width: 100%; margin: 0.5rem 0; }
table { border-collapse: collapse; }
th, td { padding: 0.2rem 1rem 0.2rem 0; text-align: left; vertical-align: top; }
th { font-weight: 500; white-space: nowrap; }
tr + tr { border-top: 1px solid #ddd; }
pre { background: #f5f5f4; padding: 1rem; overflow-x: auto; }
.warning, .clear { border-left: 0.3rem solid; padding: 0.6rem 1rem; margin: 0.6rem 0; }
.warning { border-color: #c2410c; background: #fff7ed; }
.clear { border-color: #15803d; background: #f0fdf4; }
"""


def page(title: str, opening: str, sections: dict[str, str]) -> str:
    """Sections without content are left out."""
    anchors = {heading: heading.lower().replace(" ", "-") for heading, content in sections.items() if content}
    links = " ".join(f'<a href="#{anchor}">{heading}</a>' for heading, anchor in anchors.items())
    body = "".join(f'<h2 id="{anchor}">{heading}</h2>\n{sections[heading]}\n'
                   for heading, anchor in anchors.items())
    return ('<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{escape(title)}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n"
            f"<h1>{escape(title)}</h1>\n{opening}\n<nav>{links}</nav>\n{body}</body>\n</html>\n")


def embedded(content: bytes, kind: str, description: str) -> str:
    encoded = base64.b64encode(content).decode()
    return f'<img alt="{escape(description)}" src="data:image/{kind};base64,{encoded}">\n'


def image(figure: Figure, description: str) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return embedded(png.getvalue(), "png", description)


def subheading(text: str) -> str:
    return f"<h3>{escape(text)}</h3>\n"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>\n"


def notice(kind: str, lead: str, text: str) -> str:
    return f'<p class="{kind}"><strong>{escape(lead)}</strong> {escape(text)}</p>\n'


def listing(title: str, text: str) -> str:
    return f"<details><summary>{escape(title)}</summary><pre>{escape(text)}</pre></details>\n"


def table(entries: dict[str, Any]) -> str:
    rows = (f"<tr><th>{escape(key)}</th><td>{_cell(value)}</td></tr>\n" for key, value in entries.items())
    return "<table>\n" + "".join(rows) + "</table>"


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        if any(isinstance(inner, dict) for inner in value.values()):
            return table(value)
        return ", ".join(f"{escape(key)} {_cell(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    return escape("none" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value))
