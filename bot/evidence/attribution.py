"""Tells evidence from ordinary speech, by the words around a quotation or a figure.

`prose` is a sentence whose quotations are blanked, so that no word in them is taken for the speaker's.
"""

import re
from collections.abc import Sequence
from typing import Literal

from bot.core.sentences import split_sentences
from bot.evidence.figures import DAYS, Figure
from bot.evidence.marks import PLAIN_CITATION

Claim = Literal["source", "outside", "fact", "speech"]
"""Given to a source at hand; given to a study or a person; asserted with no source; or no claim at all."""


def _cue(english: str, japanese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{japanese}", re.IGNORECASE | re.ASCII)


_READING = _cue(
    r"(?:the|this|our|that) (?:\w+ )?(?:article|reading|source|report|paper|piece|study|author|text"
    r"|handout|slides?|chapter|book|pdf|document|essay|notes)|(?:source|page|slide|chapter|p\.) ?\d+",
    r"記事|資料|筆者|著者|本文|プリント|レジュメ|スライド|教科書|テキスト|\d+ ?(?:ページ|頁)",
)
_RESEARCH = _cue(
    r"stud(?:y|ies)|surveys?|polls?|research\w*|reports?|analys[ie]s|data|trials?|statistics|according to",
    "調査|研究|実験|統計|報告|論文|データ|によ(?:ると|れば)",
)
_REPORTS = _cue(
    r"according to|found|finds?|show(?:s|ed|n)?|report(?:s|ed)|says|said|note[sd]|state[sd]|puts|gives"
    r"|wrote|writes|warn(?:s|ed)|admit(?:s|ted)|conclude[sd]|estimate[sd]|confirms|cites|suggests",
    "によ(?:ると|れば)|では|とあ[りる]|述べ|語[っり]|話し|指摘|書[いか]|伝え|示[しさ]|報[じ告]|され[てまた]",
)
_QUOTES_A_PERSON = _cue(
    r"said|wrote|told|warned|admitted|declared|concluded|puts? it|called it|words of|according to"
    r"|(?-i:[A-Z]\w+),? (?:says|writes|warns|calls|called)",
    "によ(?:ると|れば)|と(?:まで|も)?(?:述べ|語[っり]|話し[てま]|指摘|明言|断言|書いて|報告|発表)",
)
_PARTICIPANT = _cue(
    r"you|your|(?-i:I)|my|opponent|sides?|speakers?",
    "あなた|相手|[側派]|さん|双方|ご(?:指摘|意見|主張)|おっしゃ|私",
)
# These open an example or a proposal, which may go on for several sentences.
_SUPPOSES = _cue(
    r"imagine|suppose|^picture|assume|let['’]?s say|(?<=, )say(?=,)|my (?:own )?(?:proposal|plan)"
    r"|(?:I|we)(?: \w+)? (?:propose|proposing|suggest|recommend)"
    r"|^(?:so |then )?(?:set|give|make|start|offer|cap|cut|run|try|pay|spend|charge|fund|raise|require|say)",
    "仮に|もし[^くれ]|想像|と(?:すれば|すると|しましょう|します|置)|提案(?:し|で|は)",
)
_CONDITION = _cue(r"if|unless|^had", "[ただ]ら|ても|なら[^なずび]|[えけせてねめ]ば|(?<!によ)れば|場合")
_POSSIBILITY = _cue(
    r"would|will|could|should|let['’]?s|might|(?-i:may)|must|can|\w+['’]d",
    "かもしれ|べき|ましょう|てもよい|たとえば|例えば|[?？]|か。",
)
# Japanese puts terms and emphasis in 「」 too. A quotation is followed by と.
_ENDS_A_QUOTATION = re.compile(
    r"と(?!いう|いった|して|は|呼)|(?:という|との|っていう)(?:記述|発言|言葉|指摘|部分|箇所|一文|文章|くだり|ところ)"
    r"|って(?:書|言|ある|あり|あっ)|そう|[。\s]|$"
)
_IT_SAYS = re.compile(r"it (?:\w+ )?(?:says|said|states|reads)(?: that)?[,:]? ", re.IGNORECASE)
_PAGE_AFTER = re.compile(r"[\s.,(（—–-]*(?:(?:page|slide|pp?\.?) ?\d|\d+ ?(?:ページ|頁))", re.IGNORECASE)
_DENIED_BEFORE = re.compile(r"(?:\bnot|n['’]t|\bnever|rather than|instead of|far from)(?: \w+){0,2} \Z")
_DENIED_AFTER = re.compile(
    r".{0,3}(?:で[はも]な[くい]|ではありません|どころ)|[^、。]{0,10}(?:誤り|間違)"
    r"| (?:is|was) (?:not|wrong|nowhere)\b"
)
_UNSAID_BEFORE = re.compile(r"(?:\b(?:not|never|nobody|nowhere|no one)|n['’]t)\b(?: \w+){0,3},? \Z", re.I)
_UNSAID_AFTER = re.compile(r"と(?:は|まで|も|など)[^、。]{0,16}(?:ない|ません)")
# A span of time up to or from something is the speaker's own sum.
_SINCE = re.compile(r"(?:以上|ほど)?(?:前(?![倒後])|後)| (?:ago|later)\b")
_CLAUSE_END = re.compile(r"[,;:] |[—–、；]| (?:and|but|while|although|whereas|because|since|so) ")
_WORKS_OUT = _cue(
    r"^that(?:['’]s| is| leaves| means| makes)|which is|works? out|comes? to|adds? up|meaning|in other words",
    "計算|[当あ]た[りる]|つまり|掛け",
)
_EXAMPLE_SENTENCES = 2


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """The text before and after a span, within the span's clause."""
    return _CLAUSE_END.split(text[:start])[-1], _CLAUSE_END.split(text[end:])[0]


def names_participant(text: str, names: Sequence[str]) -> bool:
    return bool(_PARTICIPANT.search(text)) or any(name in text for name in names if name)


def gives_to_reading(lead: str, names: Sequence[str]) -> bool:
    """Whether the last one named before a quotation is a source at hand, and not a speaker."""
    named = list(_READING.finditer(lead))
    return bool(named) and not names_participant(lead[named[-1].end() :], names)


def quotation_claim(prose: str, start: int, end: int, before: str, names: Sequence[str]) -> Claim:
    """What kind of claim a quotation is, if no source's number follows it and no speaker has said it."""
    lead, (near, _) = prose[:start], clause_around(prose, start, end)
    if prose[start] in "「『" and not _ENDS_A_QUOTATION.match(prose, end):
        return "speech"
    if _UNSAID_BEFORE.search(lead) or _UNSAID_AFTER.match(prose, end):
        return "speech"
    if gives_to_reading(lead, names) and not _POSSIBILITY.search(near):
        return "source"
    subject = near if prose[start] in "「『" or len(near.split()) > 1 else lead
    is_imagined = _SUPPOSES.search(lead) or _CONDITION.search(lead) or _POSSIBILITY.search(near)
    if is_imagined or names_participant(subject, names):
        return "speech"
    if not lead and _PAGE_AFTER.match(prose, end):
        return "source"
    if _IT_SAYS.fullmatch(lead) and _READING.search("".join(split_sentences(before)[-1:])):
        return "source"
    # A source's number belongs to the nearest quotation before it.
    rest = re.split('["“「『]', prose[end:])[0]
    if PLAIN_CITATION.search(rest) or (_READING.search(rest) and _REPORTS.search(rest)):
        return "source"
    return "outside" if _QUOTES_A_PERSON.search(lead + rest) else "fact"


def figure_claim(prose: str, figure: Figure, before: str, names: Sequence[str]) -> Claim:
    """What kind of claim a figure is. `before` is what the speaker has said up to this sentence."""
    head, tail = prose[: figure.start], prose[figure.end :]
    near_head, near_tail = clause_around(prose, figure.start, figure.end)
    near = f"{near_head} {near_tail}"
    if (
        _DENIED_BEFORE.search(head)
        or _DENIED_AFTER.match(tail)
        or (figure.unit == DAYS and _SINCE.match(tail))
    ):
        return "speech"
    if names_participant(near_head, names) and _REPORTS.search(near) and not _READING.search(near_head):
        return "speech"
    since_reading = _READING.split(head)[-1]
    reports_reading = since_reading != head and bool(_REPORTS.search(prose))
    if _SUPPOSES.search(since_reading) or _SUPPOSES.search(near_tail):
        return "speech"
    is_open = bool(_CONDITION.search(near) or _POSSIBILITY.search(near))
    if PLAIN_CITATION.search(near_tail) or (
        PLAIN_CITATION.search(tail) and (not is_open or _REPORTS.search(prose))
    ):
        return "source"
    # What follows the source's number, or a turn such as "but", is the speaker's own again.
    if reports_reading and not (PLAIN_CITATION.search(head) or re.search(r" but | so |が、", since_reading)):
        return "source"
    if _RESEARCH.search(head) and _REPORTS.search(prose) and not _CONDITION.search(head):
        return "outside"
    if _WORKS_OUT.search(prose):
        return "speech"
    earlier = split_sentences(before)[-_EXAMPLE_SENTENCES:]
    is_example = any(_SUPPOSES.search(sentence) for sentence in (*earlier, tail))
    return (
        "speech" if is_example or is_open or _CONDITION.search(prose) or _POSSIBILITY.search(head) else "fact"
    )
