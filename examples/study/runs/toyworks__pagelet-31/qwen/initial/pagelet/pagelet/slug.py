"""Turn a title into a file name."""

import re


def slugify(title: str) -> str:
    return re.sub(r"[^a-z0-9]", "-", title.lower())


def filename(title: str) -> str:
    return slugify(title) + ".html"
