"""Wrap a body in a complete page."""

import html

PAGE = "<title>{title}</title>\n<h1>{heading}</h1>\n{body}"


def link(url: str, label: str) -> str:
    return f'<a href="{html.escape(url)}">{html.escape(label)}</a>'


def render(title: str, body: str) -> str:
    return PAGE.format(title=title, heading=title, body=body)
