"""What a sentence's wording claims for its quotation marks and source numbers."""

import re

_NAMES_A_SOURCE = re.compile(
    r"\[\d|\b(?:according to|sources?|reports?|study|studies|papers?|articles?|surveys?|research\w*)\b"
    r"|によ(?:ると|れば)|資料|報告|調査|研究|論文|記事",
    re.IGNORECASE,
)
_REPORTS_SPEECH = re.compile(r"\b(?:said|says|wrote|writes|put it)\b|述べ|語[っり]|指摘|言葉", re.IGNORECASE)
_INTRODUCES_AN_EXAMPLE = re.compile(
    r"\b(?:like|such as|called|call (?:it|this)|titled|named|labell?ed"
    r"|asks?|asking|an?|to say|of saying),? $",
    re.IGNORECASE,
)
# Japanese puts terms and emphasis in 「」 too. A quotation is followed by と, or stands alone.
_CARRIES_A_TERM = re.compile(r"[^と。\s]|と(?:いう|いった|して|は|[「考思問聞尋感呼])")
_NEEDS_AN_OBJECT = re.compile(
    r"(?:^|、|資料|出典|\b(?:to|in|from|by|per|as|of|see|and|but|while|sources?|references?))\s*$",
    re.IGNORECASE,
)


def names_a_source(before: str) -> bool:
    """Whether the words that lead up to a quotation give it to a document, and so not to a speaker."""
    return bool(_NAMES_A_SOURCE.search(before))


def is_offered_as_quotation(sentence: str, start: int, end: int) -> bool:
    """Not so a term, a slogan, or a question that someone might ask."""
    before, inside, after = sentence[:start], sentence[start + 1 : end - 1], sentence[end:]
    if any(pattern.search(f"{before} {after}") for pattern in (_NAMES_A_SOURCE, _REPORTS_SPEECH)):
        return True
    if sentence[start] in "「『｢":
        return not _CARRIES_A_TERM.match(after)
    return not (inside.endswith("?") or _INTRODUCES_AN_EXAMPLE.search(before))


def is_part_of_the_grammar(before: str) -> bool:
    """Whether a source number after these words is read out, as in "According to [1]"."""
    return bool(_NEEDS_AN_OBJECT.search(before[-20:]))
