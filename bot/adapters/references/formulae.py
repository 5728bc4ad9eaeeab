"""Writes raised text and formulae on one line, so that 10⁶ never reads as 106."""

import re

from lxml.etree import _Element as Element

RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-−–+]?\d+(?:[,–-] ?\d+)*[-−+]?|[-−+]")
_ORDINARY = re.compile(r"st|nd|rd|th|er|re|ème|TM|SM|\W*|[^\x00-\u2e7f]+|.{20,}", re.S)
_BRACKETED_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]\W*)+|[(（]?[注※*＊]?\d{1,3}[)）]|[注※*＊] ?\d{1,3}")
_ONE_TERM = re.compile(r"[\w.]+|\([^()]*\)")
_FURIGANA_FIELD = re.compile(r"\s*EQ\b.*\\o.*\)\s*[,;]([^()]*)\)\s*", re.S)
_NOT_SHOWN = ("annotation", "annotation-xml", "mphantom", "del")


def raised(text: str) -> str:
    """A superscript as it reads in plain text. A footnote's mark in brackets is left out."""
    words = text.strip()
    if _BRACKETED_MARK.fullmatch(words):
        return text.replace(words, "")
    if _EXPONENT.fullmatch(words):
        return text.translate(RAISED)
    return text if _ORDINARY.fullmatch(words) else text.replace(words, f"^{_grouped(words)}")


def lowered(text: str, before: str) -> str:
    """A subscript. People type CO2, so it stays plain unless it would join a number."""
    return text.translate(_LOWERED) if before[-1:].isdigit() else text


def under_furigana(instruction: str) -> str:
    """The word in a field that sets a reading over it, which Word writes as an equation. Else empty."""
    field = _FURIGANA_FIELD.fullmatch(instruction[:1000])
    return field[1] if field else ""


def formula_text(element: Element) -> str:
    """MathML, or Office's own notation, which has the same shape under other names."""
    name = _name(element)
    if name in _NOT_SHOWN or name.endswith("Pr"):
        return ""
    shown = [child for child in element if isinstance(child.tag, str) and not _name(child).endswith("Pr")]
    parts = [formula_text(child) for child in shown]
    match name, parts:
        case "msup" | "sSup", [base, power]:
            return base + _power(power)
        case "msub" | "sSub" | "munder", [base, index]:
            return base + lowered(index, base)
        case "msubsup" | "sSubSup" | "munderover", [base, index, power]:
            return base + lowered(index, base) + _power(power)
        case "mfrac" | "f", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)}"
        case "msqrt", _:
            return f"√{_grouped(''.join(parts))}"
        case ("mroot", [base, degree]) | ("rad", [degree, base]):
            return f"{_power(degree)}√{_grouped(base)}"
        case "mfenced", _:
            return f"{element.get('open', '(')}{','.join(parts)}{element.get('close', ')')}"
        case "d", _:
            return f"{_sign(element, 'begChr', '(')}{','.join(parts)}{_sign(element, 'endChr', ')')}"
        case "nary", [low, high, body]:
            return f"{_sign(element, 'chr', '∫')}{low}{_power(high)} {body}"
        case "mtable" | "mtr" | "m" | "mr" | "eqArr", _:
            return " ".join(parts)
    own = element.text or ""
    return (own if name in ("t", "mtext") else own.strip()) + "".join(parts)


def _name(element: Element) -> str:
    return re.split("[:}]", element.tag)[-1]


def _sign(element: Element, name: str, usual: str) -> str:
    stated = element.xpath("./*/*[local-name() = $name]/@*[local-name() = 'val']", name=name)
    return str(stated[0]) if stated else usual


def _power(text: str) -> str:
    return text.translate(RAISED) if _EXPONENT.fullmatch(text) else text and f"^{_grouped(text)}"


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
