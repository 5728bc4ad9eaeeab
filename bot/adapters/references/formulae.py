"""Writes raised text and formulae on one line, so that 10⁶ never reads as 106."""

import re

from lxml.etree import _Element as Element

from bot.adapters.references.tidy import decode_symbols

RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EXPONENT = re.compile(r"[-−–+]?\d+(?:[,–-] ?\d+)*[-−+]?|[-−+]")
_ORDINARY = re.compile(r"st|nd|rd|th|er|re|ème|TM|SM|\W*|[^\x00-\u2e7f]+|.{20,}", re.S)
_BRACKETED_MARK = re.compile(r"(?:\[[^\[\]]{1,30}\]\W*)+|[(（]?[注※*＊]?\d{1,3}[)）]|[注※*＊] ?\d{1,3}")
_ONE_TERM = re.compile(r"(?:\d[\d.]*|[^\W\d]+\d*|∞)[⁰¹²³⁴-⁹\u0300-\u036f]*|\([^()]*\)")
_KEEPS_INDEX_LOW = re.compile(r"(?:\d|log|⁄|[⁰¹²³⁴-⁹]/|[∫∑∏])$")
_OPERATOR = re.compile(r"\w ?[-−+=<>≤≥→∈/] ?[\w∞]")
_OPEN_END = re.compile(r"[/^_√][\w.∞]+$")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_SYMBOL_CODES = {code: 0xF000 + code for code in (*range(0x21, 0x7F), *range(0xA1, 0x100))}
_ACCENTS = {
    sign: accent
    for accent, signs in {
        "\u0304": "‾¯ˉ―_\u0305",
        "\u0301": "´",
        "\u0302": "^ˆ",
        "\u0303": "~˜",
        "\u0307": "˙.",
        "\u0308": "¨",
        "\u20d7": "→",
    }.items()
    for sign in accent + signs
}
_TOKENS = ("r", "t", "mi", "mn", "mo", "mtext")
_LONGEST_SCRIPT = 6
_FURIGANA_FIELD = re.compile(r"\s*EQ\b.*\\o.*\)\s*[,;]([^()]*)\)\s*", re.S)
_NOT_SHOWN = ("annotation", "annotation-xml", "mphantom", "del")


def raised(text: str) -> str:
    """A superscript as it reads in plain text. A footnote's mark in brackets is left out."""
    words = text.strip()
    if _BRACKETED_MARK.fullmatch(words):
        return text.replace(words, "")
    if _EXPONENT.fullmatch(words):
        return text.translate(RAISED)
    return text if _ORDINARY.fullmatch(words) else text.replace(words, f"^{grouped(words)}")


def lowered(text: str, before: str) -> str:
    """A subscript. People type CO2, so it stays plain unless that would change a number or a sum."""
    words = text.strip()
    is_kept_low = _KEEPS_INDEX_LOW.search(before[-3:])
    if len(words) < 20 and (_OPERATOR.search(words) or (is_kept_low and words.isalpha())):
        return text.replace(words, f"_{grouped(words)}")
    return text.translate(_LOWERED) if is_kept_low else text


def is_script(text: str, before: str) -> bool:
    """Whether text that is only moved off the line is a power or an index, and not a matter of layout."""
    return 0 < len(text.strip()) <= _LONGEST_SCRIPT and (before[-1:].isalnum() or before.endswith(")"))


def in_symbol_font(text: str) -> str:
    """That font shows "m" as μ."""
    return decode_symbols(text.translate(_SYMBOL_CODES), "Symbol")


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
        case "msub" | "sSub" | "munder" | "limLow", [base, index]:
            return base + lowered(index, base)
        case ("msubsup" | "sSubSup" | "munderover" | "mmultiscripts", [base, index, power]):
            return base + lowered(index, base) + _power(power)
        case ("sPre", [index, power, base]) | ("mmultiscripts", [base, *_, "", index, power]):
            return f"{index.translate(_LOWERED)}{_power(power)}{base}"
        case "mover" | "limUpp", [base, above]:
            return _accented(base, above)
        case "acc", [base]:
            return _accented(base, _sign(element, "chr", "^"))
        case "bar", [base] if _sign(element, "pos", "bot") == "top":
            return _accented(base, "‾")
        case "mfrac" | "f", [above, below]:
            has_no_bar = re.fullmatch(r"[0.]+\D*", element.get("linethickness", ""))
            sign = " choose " if has_no_bar or _sign(element, "type", "") == "noBar" else "/"
            return f"{grouped(above)}{sign}{grouped(below)}"
        case "msqrt", _:
            return f"√{grouped(_joined(shown, parts))}"
        case ("mroot", [base, degree]) | ("rad", [degree, base]):
            return f"{_power(degree)}√{grouped(base)}"
        case "mfenced", _:
            return f"{element.get('open', '(')}{','.join(parts)}{element.get('close', ')')}"
        case "d", _:
            inner = _sign(element, "sepChr", "|").join(parts)
            return f"{_sign(element, 'begChr', '(')}{inner}{_sign(element, 'endChr', ')')}"
        case "nary", [low, high, body]:
            return f"{_sign(element, 'chr', '∫')}{lowered(low, '∫')}{_power(high)} {body}"
        case "mtr" | "mr", _:
            return " ".join(parts)
        # A slide's whole formula is in an `m` too.
        case "mtable" | "m" | "eqArr", _:
            return "; ".join(parts)
    own = (element.text or "").translate(_INVISIBLE_OPERATORS)
    return (own if name in ("t", "mtext") else own.strip()) + _joined(shown, parts)


def _joined(elements: list[Element], parts: list[str]) -> str:
    """With a space where two parts would run into another value, as 3 and 1/2 would."""
    text, was_token = "", True
    for element, part in zip(elements, parts, strict=True):
        is_token = _name(element) in _TOKENS
        if text and part[:1].isalnum() and not (is_token and was_token):
            is_number_joined = text[-1].isdecimal() and part[0].isdigit()
            is_fraction = text[-1].isalnum() and _name(element) in ("mfrac", "f")
            text += " " * bool(is_number_joined or is_fraction or _OPEN_END.search(text[-30:]))
        text += part
        was_token = is_token if part else was_token
    return text


def _accented(base: str, sign: str) -> str:
    if sign not in _ACCENTS or not base.isalnum():
        return (grouped(base) if sign in _ACCENTS else base) + _ACCENTS.get(sign, _power(sign))
    return "".join(letter + _ACCENTS[sign] for letter in base)


def _name(element: Element) -> str:
    return re.split("[:}]", element.tag)[-1]


def _sign(element: Element, name: str, usual: str) -> str:
    stated = element.xpath("./*/*[local-name() = $name]/@*[local-name() = 'val']", name=name)
    return str(stated[0]) if stated else usual


def _power(text: str) -> str:
    return text.translate(RAISED) if _EXPONENT.fullmatch(text) else text and f"^{grouped(text)}"


def grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
