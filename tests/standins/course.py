"""Readings for a course, and a model that answers from them and writes questions on them."""

import json
import re

from tests.standins.debater import Debater

PILOT = (
    "Exam tools\fIn the pilot, marking took twice as long as before. Nobody was caught cheating that term."
)
REVIEW = "The review found that marking took no longer than before. Pupils liked the oral checks most of all."
OTTERS = "Sea otters eat urchins, which keeps the kelp forests alive. They sleep holding one another's paws."


class Tutor(Debater):
    def __call__(self, request):
        fields = list((request.schema or {}).get("properties", ()))
        if "disagreeing_passage" in fields:
            asked = request.user.rpartition("Question: ")[2]
            found = (
                re.findall(r"Passage (\d+): .*?(?:marking took)", request.user) if "marking" in asked else []
            )
            first, second, *_ = *map(int, found), 0, 0
            return json.dumps(
                {"passage": first, "answer": "It depends." * bool(first), "disagreeing_passage": second}
            )
        if fields == ["questions"] and "<text" in request.user:
            sentences = re.findall(
                r"[A-Z][^.<>]{30,}\.", request.user.partition('">')[2].partition("</text>")[0]
            )
            entries = [
                question_on(each) for each in (*sentences, "This sentence is nowhere in the reading at all.")
            ]
            return json.dumps({"questions": entries})
        return super().__call__(request)


def question_on(sentence):
    text = f"What is said after “{' '.join(sentence.split()[:3])}”?"
    return {
        "quotation": sentence,
        "question": text,
        "answer": "Right",
        "wrong": ["W1", "W2", "right."],
        "why": "It says so.",
    }
