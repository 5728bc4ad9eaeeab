"""Writes small files of each kind, and reads them as the child process would."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

from bot.adapters.references.child import ParseJob
from bot.adapters.references.kinds import kind_of
from bot.adapters.references.limits import Limits
from bot.adapters.references.worker import extract

_OFFICE = "http://schemas.openxmlformats.org"
_WORD = (
    f'xmlns:w="{_OFFICE}/wordprocessingml/2006/main" xmlns:m="{_OFFICE}/officeDocument/2006/math" '
    f'xmlns:r="{_OFFICE}/officeDocument/2006/relationships"'
)
_OPEN = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "draw", "presentation", "svg")
)


def read(content, name="file", charset="", **limits):
    content = content.encode() if isinstance(content, str) else content
    return extract(ParseJob(kind_of(content, name, ""), name, charset, Limits(**limits)), content)


def warnings(document):
    return {warning.key.removeprefix("references."): warning.values for warning in document.warnings}


def zipped(parts):
    output = io.BytesIO()
    with ZipFile(output, "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def run(text, setting=""):
    return f'<w:r><w:rPr>{setting}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts, style="", setting=""):
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{setting}</w:pPr>{runs}</w:p>'


def docx(*blocks, note="", **parts):
    """`parts` are more parts by name, such as `styles`. A part's name is also its id."""
    links = "".join(f'<Relationship Id="{name}" Type="{name}" Target="{name}.xml"/>' for name in parts)
    note = f'<w:footnote w:id="1">{note}</w:footnote>'
    return zipped(
        {
            "word/document.xml": f"<w:document {_WORD}><w:body>{''.join(blocks)}</w:body></w:document>",
            "word/footnotes.xml": f"<w:footnotes {_WORD}>{note}</w:footnotes>",
            "word/_rels/document.xml.rels": (
                f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{links}</Relationships>'
            ),
            **{f"word/{name}.xml": f"<w:{name} {_WORD}>{part}</w:{name}>" for name, part in parts.items()},
        }
    )


def open_document(body, styles="", masters=""):
    styles += (
        '<style:style style:name="up"><style:text-properties style:text-position="super 58%"/></style:style>'
        '<style:style style:name="out"><style:text-properties style:text-line-through-style="solid"/>'
        "</style:style>"
    )
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>{body}</office:body>"
    masters = f"<office:master-styles>{masters}</office:master-styles>"
    return zipped(
        {
            "content.xml": f"<office:document-content {_OPEN}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {_OPEN}>{masters}</office:document-styles>",
        }
    )


def epub(chapters, contents="", **more):
    """`chapters` are bodies by file name, and `contents` is the links of the table of contents."""
    items = "".join(
        f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in chapters
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    package = (
        f'<package><metadata><title>Fines</title></metadata><manifest>{items}<item id="n" href="nav" '
        f'properties="nav"/></manifest><spine>{spine}</spine></package>'
    )
    page = '<?xml version="1.0"?><html><head><title/></head><body>{}</body></html>'.format
    return zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": package,
            "book/nav": page(f'<nav epub:type="toc">{contents}</nav>'),
            **{f"book/{name}": page(body) for name, body in chapters.items()},
            **{f"META-INF/{name}.xml": content for name, content in more.items()},
        }
    )
