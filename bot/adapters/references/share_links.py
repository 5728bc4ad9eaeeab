"""Turns a link to Google's editor, which is an empty page without scripts, into its public export address."""

import re
from urllib.parse import parse_qs, urlencode

# An address with `/d/e/` is already published as a page.
_LINK = re.compile(
    r"https?://(?:docs|drive)\.google\.com(?:/a/[\w.-]+)?/(document|presentation|file)(?:/u/\d+)?/d/([\w-]{10,})"
    r"(?:/(?:edit|view|preview|present|mobilebasic|copy)?)?(?:\?([^#]*))?(?:#.*)?",
    re.ASCII,
)
_EXPORTS = {
    "document": "https://docs.google.com/document/d/{}/export?format=docx",
    "presentation": "https://docs.google.com/presentation/d/{}/export?format=pptx",
    "file": "https://drive.google.com/uc?export=download&id={}",
}


def export_address(url: str) -> str:
    """Empty for any other address."""
    if not (link := _LINK.fullmatch(url.strip().strip("<>"))):
        return ""
    key = parse_qs(link[3] or "").get("resourcekey")
    return _EXPORTS[link[1]].format(link[2]) + (f"&{urlencode({'resourcekey': key[0]})}" if key else "")
