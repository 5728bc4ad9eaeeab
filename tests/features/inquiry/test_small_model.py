from bot.core.sources import Source
from bot.evidence.library import IndexedSource, Library
from bot.features.inquiry.checks import Checker
from bot.features.inquiry.events import Task
from bot.features.inquiry.small_model import InquiryScript
from tests.features.inquiry.trees import Tree
from tests.standins.debater import _WORDS

SOURCE = "Rooftop hives were banned in the city for many years. Wild flowers are rare along the main roads."


async def test_a_small_model_s_sentences_are_assembled_into_replies_that_pass_the_checks():
    tree, words = Tree(), iter(_WORDS.split() * 9)
    library = Library([IndexedSource(Source(title="Bees", text=SOURCE))])

    async def model(request):
        if request.guide.choices:
            return request.guide.choices[0]
        if "because" in request.guide.prefill:
            return f"{request.guide.prefill}the {next(words)} says so in many words, {'and more ' * 12}too."
        return f"{request.guide.prefill}rooftop hives {' '.join(next(words) for _ in range(4))}."

    for action, node in (("points", 1), ("questions", 2), ("feedback", 2), ("no", 5)):
        task, excerpts = Task(action=action, node=node), library.excerpts([1], "hives", 500)
        reply = await InquiryScript(tree.state, task, model).reply(excerpts)
        tree.grow(node, action, *Checker(tree.state, task, library, excerpts, {}).read(reply, True))
    nodes = tree.state.nodes
    # The second point chose a sentence that has nothing to do with it, and the third had none left.
    assert [nodes[n].is_unsourced for n in (2, 3, 4)] == [False, True, True]
    assert nodes[5].content.yes.endswith("in many words.")
    assert (nodes[8].content.best, nodes[9].kind) == (5, "case")
