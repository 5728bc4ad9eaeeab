"""The two models that label statements. Only this file needs torch and transformers."""

import json
from functools import cache

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

_INFERENCE = "facebook/bart-large-mnli"
_EMBEDDINGS = "sentence-transformers/all-mpnet-base-v2"


class Labellers:
    def __init__(self, memo):
        """`memo` is a file of the inference model's answers so far, which take most of the time."""
        self._memo = memo
        lines = memo.read_text("utf-8").splitlines() if memo.exists() else ()
        self._known = {(premise, claim): odds for premise, claim, odds in map(json.loads, lines)}

    def entailment(self, premise, claim):
        """The log-odds that the premise entails the claim, as against contradicting it."""
        if (premise, claim) not in self._known:
            tokenizer, model = _load(_INFERENCE, AutoModelForSequenceClassification)
            with torch.inference_mode():
                [logits] = model(**tokenizer(premise, claim, return_tensors="pt")).logits
            labels = model.config.label2id
            odds = self._known[premise, claim] = float(
                logits[labels["entailment"]] - logits[labels["contradiction"]]
            )
            with self._memo.open("a", encoding="utf-8") as file:
                file.write(json.dumps([premise, claim, odds]) + "\n")
        return self._known[premise, claim]

    def similarity(self, one, other):
        return float(_embedding(one) @ _embedding(other))


@cache
def _load(name, kind):
    return AutoTokenizer.from_pretrained(name), kind.from_pretrained(name).eval()


@cache
def _embedding(text):
    tokenizer, model = _load(_EMBEDDINGS, AutoModel)
    with torch.inference_mode():
        [tokens] = model(**tokenizer(text, return_tensors="pt", truncation=True)).last_hidden_state
    return torch.nn.functional.normalize(tokens.mean(0), dim=0)
