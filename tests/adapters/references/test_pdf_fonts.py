"""PDFium draws a font that is not embedded with one of the system's, and a server may have none."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.adapters.references.files import read
from tests.adapters.references.pdfs import draw, make_pdf, stack

READ_WITHOUT_FONTS = """
import ctypes, sys
import pypdfium2.raw as pdfium
from tests.adapters.references.files import read

folders = (ctypes.c_char_p * 2)(sys.argv[1].encode(), None)
config = pdfium.FPDF_LIBRARY_CONFIG(version=2)
config.m_pUserFontPaths = ctypes.cast(folders, type(config.m_pUserFontPaths))
pdfium.FPDF_DestroyLibrary()
pdfium.FPDF_InitLibraryWithConfig(config)
sys.stdout.buffer.write(read(sys.stdin.buffer.read()).text.encode())
"""
COLUMNS = ("休み時間に会話をする生徒が", "増えたという報告がある。")
SENTENCE = "".join(COLUMNS)


@pytest.mark.parametrize("has_system_fonts", [True, False])
def test_japanese_is_read_whatever_fonts_are_installed(has_system_fonts, tmp_path):
    content = make_pdf(
        [
            "".join(draw(text, 500 - 16 * n, font="vertical") for n, text in enumerate(COLUMNS)),
            "".join(stack(text, 500 - 16 * n) for n, text in enumerate(COLUMNS)),
            "".join(draw(letter, 50 + 10 * n, font="upright") for n, letter in enumerate(SENTENCE)),
        ]
    )
    if has_system_fonts:
        text = read(content).text
    else:
        command = [sys.executable, "-c", READ_WITHOUT_FONTS, tmp_path]
        text = subprocess.check_output(command, input=content, cwd=Path(__file__).parents[3]).decode()
    assert text.split("\f") == [SENTENCE] * 3
