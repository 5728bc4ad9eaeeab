"""Finds a topic's subject among its keywords, and tells whether a text is about that subject."""

import re
from collections.abc import Sequence

from bot.core.search import Query
from bot.evidence.terms import keywords, terms

SUBJECT_WORDS = 2
_TOPIC_WORDS, _WORDS_READ = 5, 30
# What a motion would do, and how it judges. These fit any subject.
_ACTION_LIST = """
abandon abolish accept adopt allow ban banned build buy cancel cause choose close continue create criminalize
cut encourage end enforce engage expand forbid fund get give help implement impose improve increase introduce
keep legalize lift lower mandate offer oppose outlaw pay permit prefer prevent prohibit promote protect
provide raise re-engage reduce regret regulate reintroduce remove replace require restrict scrap spend start
stop subsidize support take teach use wear compulsory mandatory legal illegal free fair unfair ethical
justified necessary important harm harmful benefit worth right wrong worse best less never always every new
禁止 廃止 導入 義務 義務化 合法化 自由化 有料 有料化 無料 無料化 無償化 規制 制限 許可 解禁 推進 支援 維持
継続 拡大 縮小 削減 強化 緩和 撤廃 実施 採用 利用 使用 検討 優先 問題 今後 全面 原則
"""
# Who would act, and where. One of these is the subject only when nothing else is.
_PARTY_LIST = """
government state country nation city town society people citizen school university college student teacher
parent child children kid teenager company employer US UK EU
日本 政府 国 国家 自治体 社会 国民 学校 小学校 中学校 高校 大学 生徒 学生 小学生 中学生 高校生 大学生
子ども 子供 親 企業 会社
"""
_PARTY_PHRASE = re.compile(
    r"^this house(?: believes| would)?\b|\b(?:high|middle|primary|secondary|elementary) (?=school)",
    re.IGNORECASE,
)
# In 「県はダムを造るべきか」, what stands before は only acts.
_JAPANESE_ACTOR = re.compile(r"^[^はを]{1,20}は(?=.{1,60}を.{1,30}べき)")
_JAPANESE_ENDING = re.compile(r"(?<=..)(?:制度|問題|政策|禁止|廃止|導入|規制)$")


def _forms(listed: str) -> set[str]:
    """The words with their regular endings. Stems would make "parental" a parent."""
    return {
        form
        for word in listed.casefold().split()
        for form in (word, f"{word}s", f"{word.removesuffix('e')}ed", re.sub("y$", "ies", word))
    }


_ACTIONS = _forms(_ACTION_LIST) - {"news", "rights"}
_PARTIES = _forms(_PARTY_LIST)


def subject_words(topic: str) -> list[str]:
    """The keywords that may name a topic's subject, in order."""
    for text in (_JAPANESE_ACTOR.sub("", _PARTY_PHRASE.sub("", topic)), topic):
        words = (_JAPANESE_ENDING.sub("", word) for word in keywords(text, _WORDS_READ))
        things = [word for word in dict.fromkeys(words) if not _is_action(word)]
        if particular := [word for word in things if word.casefold() not in _PARTIES]:
            return particular
    return things or keywords(topic, _WORDS_READ)


def _is_action(word: str) -> bool:
    return word.isdecimal() or re.sub(r"(?<=...)ise(?=[sd]?$)", "ize", word.casefold()) in _ACTIONS


def topic_query(topic: str, *more: str) -> Query:
    """A search for a topic, which requires its subject. `more` has further words to rank by."""
    subject = subject_words(topic)[:SUBJECT_WORDS]
    words = keywords(topic, _TOPIC_WORDS)
    late = [word for word in subject if not any(word in each for each in words)]
    return Query(" ".join((*words, *late, *more)).strip(), tuple(subject))


def mentions(found: set[str], subject: Sequence[str]) -> bool:
    """Whether a text's terms have every word of a subject. Half of a compound counts, as 夫婦別姓 does."""
    wanted = (set(terms(word)) for word in subject)
    return all(2 * len(each & found) >= len(each) for each in wanted)
