"""Writes small PDFs."""

import re
import zlib

PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
_JAPANESE_FONT = (
    "<</Type/Font/Subtype/Type0/BaseFont/Mincho/Encoding/{encoding}/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/Mincho/FontDescriptor<</FontBBox[0 0 1000 1000]>>"
    "/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})/Supplement 2>>>>]>>"
)
FONTS = {
    "latin": "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    "upright": _JAPANESE_FONT.format(encoding="UniJIS-UCS2-H", ordering="Japan1"),
    "vertical": _JAPANESE_FONT.format(encoding="UniJIS-UCS2-V", ordering="Japan1"),
    # Each code is its own character.
    "unicode": _JAPANESE_FONT.format(encoding="Identity-H", ordering="UCS"),
    "unmapped": _JAPANESE_FONT.format(encoding="Identity-H", ordering="Private"),
}


def draw(text, x=50, y=750, size=10, font="latin"):
    encoded = text.encode("ascii" if font in ("latin", "own") else "utf-16-be")
    return f"BT /{font} {size} Tf {x} {y} Td <{encoded.hex()}> Tj ET "


def stack(letters, x=500, y=750, size=10):
    """Vertical Japanese, made of upright characters one under another."""
    return "".join(draw(letter, x, y - size * row, size, "upright") for row, letter in enumerate(letters))


def own_font(name, glyphs):
    """A font of boxes. `glyphs` has for each letter the text that it stands for, and its bottom and top."""
    codes = sorted(map(ord, glyphs))
    shapes = {
        code: f"500 0 50 {bottom} 450 {top} d1 50 {bottom} 400 {top - bottom} re f"
        for code, (_, bottom, top) in zip(map(ord, glyphs), glyphs.values(), strict=True)
    }
    meanings = "".join(f"<{code:02x}><{glyphs[chr(code)][0].encode('utf-16-be').hex()}>" for code in codes)
    return [
        f"<</Type/Font/Subtype/Type3/BaseFont/{name}/FontBBox[0 -250 500 750]/FontMatrix[.001 0 0 .001 0 0]"
        f"/FirstChar 0/LastChar 127/Widths[{'500 ' * 128}]/ToUnicode @1"
        f"/Encoding<</Differences[{' '.join(f'{code}/g{code}' for code in codes)}]>>"
        f"/CharProcs<<{''.join(f'/g{code} @{place}' for place, code in enumerate(codes, start=2))}>>>>",
        _stream(f"begincmap {len(codes)} beginbfchar {meanings} endbfchar endcmap"),
        *(_stream(shapes[code]) for code in codes),
    ]


def _stream(content):
    return f"<</Length {len(content)}>>\nstream\n{content}\nendstream"


def text_page(*lines, x=50, y=750):
    return "".join(draw(line, x, y - 13 * number) for number, line in enumerate(lines))


def make_pdf(pages, trailer="", title="", font=(), size=(595, 842)):
    """`pages` are drawing instructions, as text or already compressed. `font` is drawn with as "own"."""
    fonts = "".join(f"/{name} {number} 0 R" for number, name in enumerate(FONTS, start=3))
    own = 3 + len(FONTS)
    fonts += f"/own {own} 0 R" if font else ""
    first = own + len(font)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}"
        f"/MediaBox[0 0 {size[0]} {size[1]}]/Resources<</Font<<{fonts}>>>>>>",
        *FONTS.values(),
        *(re.sub(r"@(\d+)", lambda place: f"{own + int(place[1])} 0 R", part) for part in font),
    ]
    for page in pages:
        stream = (zlib.compress(page.encode()) if isinstance(page, str) else page).decode("latin-1")
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}/Filter/FlateDecode>>\nstream\n{stream}\nendstream")
    objects.append(f"<</Title({title})>>")
    trailer += f"/Info {len(objects)} 0 R"
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + end).encode("latin-1")
