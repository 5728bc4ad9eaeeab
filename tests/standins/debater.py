"""A scripted model that plays every part in a debate, never saying the same thing twice."""

import json
import random
import re

_WORDS = """
library teacher budget canteen laptop pupil council window garden harbour orchard bridge clinic museum
timetable printer corridor bicycle kitchen workshop lecture archive stadium village factory station
uniform notebook calendar volunteer apprentice neighbour pharmacy ferry market theatre nursery tunnel
"""
_KANJI = "図書 教員 予算 食堂 端末 生徒 議会 校庭 港湾 果樹 橋梁 診療 博物 時間 印刷 "
_KANJI += "廊下 通学 厨房 工房 講義 文書 球場"


class Debater:
    """A `respond` function. Set `scores` for what it gives a real debate, in the rubric's order."""

    def __init__(self, scores=(4, 4, 4, 4), can_judge=True):
        self.scores = scores
        self.can_judge = can_judge
        self.statements = 0
        self._random = random.Random(0)

    def __call__(self, request):
        fields = list((request.schema or {}).get("properties", ()))
        japanese = not request.system[:20].isascii()
        if "motion" in fields:
            return self._framing(japanese)
        if asks_for_positions(request):
            return positions(request)
        if "problem" in fields:
            card = ("The pharmacy is named.", "Nobody names a cost.", *self._judge(request))
            return json.dumps(dict(zip(fields, card, strict=True)))
        if closing := self._closing(request, fields, japanese):
            return json.dumps(closing)
        statement = self.statement(japanese)
        return (
            json.dumps({"reasons": "It is the weakest link.", "statement": statement})
            if fields
            else statement
        )

    def statement(self, japanese=False):
        self.statements += 1
        if japanese:
            return "".join("{}と{}は{}の{}を{}で支えます。".format(*self._words(_KANJI, 5)) for _ in range(2))
        return " ".join(
            "The {} and the {} need a {} {} for every {} {}.".format(*self._words(_WORDS, 6))
            for _ in range(2)
        )

    def _closing(self, request, fields, japanese):
        if "better" in fields:
            # Whichever case sorts first, so the order in which they are shown does not matter.
            a, b = re.findall(r'<side name="[AB]">(.*?)</side>', request.user, re.DOTALL)
            letter = "A" if a < b else "B"
            return {
                "reason": f"{letter}側が具体的です。" if japanese else f"Side {letter} is concrete.",
                "better": letter,
            }
        if "agreed" in fields:
            texts = ("公平さは大切です。", "費用を誰が払うか。", "誰が確かめますか。")
            agreed, disputed, question = (
                texts if japanese else ("Fairness matters.", "Who pays.", "Who checks?")
            )
            last = {f"best_{side}": int(seq) for seq, side in re.findall(r"#(\d+) \((\w+)\)", request.user)}
            return {"agreed": agreed, "disputed": disputed, "questions": [question]} | last
        if "best_point" in fields:
            last = {tag: int(number) for number, tag in re.findall(r"(\d+)\. <(\w+)>", request.user)}
            chosen = {"best_point": last["member"], "objection": last.get("statement", 0)}
            return chosen | {"why": "It names who is harmed.", "try_next": "Give one example."}
        return None

    def _words(self, pool, count):
        return self._random.sample(pool.split(), count)

    def _judge(self, request):
        if not self.can_judge:
            return 4, 4, 4, 4
        if "Bananas" in request.user or "バナナ" in request.user:
            return 1, 1, 1, 1
        return (5, 5, 4, 4) if "high street" in request.user or "商店街" in request.user else self.scores

    def _framing(self, japanese):
        english = (
            "Firms should let staff work from home.",
            "Allow three days at home.",
            "Keep staff in the office.",
        )
        texts = (
            ("企業は在宅勤務を認めるべきだ。", "在宅勤務を認める。", "出社を原則とする。")
            if japanese
            else english
        )
        return json.dumps(dict(zip(("motion", "position_for", "position_against"), texts, strict=True)))


def asks_for_positions(request):
    return list((request.schema or {}).get("properties", ())) == ["position_for", "position_against"]


def positions(request):
    """The two answers to a yes/no question."""
    sides = (
        ("It should be so.", "It should not be so.")
        if request.system.isascii()
        else ("そうすべきだ。", "そうすべきでない。")
    )
    return json.dumps(dict(zip(("position_for", "position_against"), sides, strict=True)))


def speaker_of(request):
    """The name of the agent that a statement's prompt is for."""
    return "".join(re.findall(r"^You are (.+?)\. |^あなたは(.+?)です。", request.user, re.MULTILINE)[0])
