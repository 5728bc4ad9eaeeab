"""Debates written event by event, and their exports."""

from functools import cache
from types import SimpleNamespace

from hypothesis import strategies as st

from bot.adapters.painter import paint
from bot.core.cast import Preset
from bot.core.events import Contributed, Member, Record, ReferenceAdded, Statement
from bot.core.feature import next_step, replay
from bot.core.sources import Citation
from bot.features.debate.events import Framed, Opened, QuotationsChecked
from bot.features.debate.exports.argument_map import argument_maps
from bot.features.debate.judging.summary import from_log
from bot.features.debate.rules import CheckQuotations, end
from bot.views.exports.files import export
from bot.views.exports.page import ExportContext

MIKA, REN = Member(id="1", name="Mika"), Member(id="2", name="Ren")
ROLES = {"pro": "for", "con": "against", "chair": "chair"}
QUOTE = "footfall rose by a fifth on car-free days"
POINT = "Market traders need vans to unload at dawn."


@cache
def preset(sides):
    speakers = [
        {"id": name, "name": name.title(), "role": role if sides else "voice", "colour": "#0066CC"}
        for name, role in ROLES.items()
    ]
    return Preset(
        name="test",
        speakers=[speaker | {"character": "Plain."} for speaker in speakers],
        focus=[{"id": name, "title": name.title(), "instruction": "Go."} for name in ("survey", "rebut")],
        max_length=90,
        blind_openings=sides,
    )


class Log:
    def __init__(self, topic="Cars in town", language="en", sides=True, **fields):
        opened = Opened(
            author=MIKA,
            topic=topic,
            language=language,
            preset=preset(sides),
            rounds=30,
            history_depth=6,
            checks_members=True,
            **fields,
        )
        self.state = replay("test", [Record(1, 1_800_000_000, opened)])

    def add(self, event, at=1_800_000_000):
        self.state.apply(Record(self.state.last_seq + 1, at, event))
        return self.state.last_seq

    def frame(self, motion="The high street should close to cars.", pro="Close it.", con="Keep it open."):
        return self.add(Framed(motion=motion, position_for=pro, position_against=con))

    def speak(self, speaker, round, text="Shoppers on foot visit more local shops.", **fields):
        return self.add(
            Statement(speaker=speaker, round=round, text=text, seen=self.state.last_seq, **fields)
        )

    def write(self, text, by=REN, **fields):
        return self.add(Contributed(author=by, text=text, **fields))

    def finish(self):
        self.add(end(self.state, MIKA))
        while step := next_step(self.state):
            if isinstance(step, CheckQuotations):
                self.add(QuotationsChecked(author=REN, point=step.point, text=self.state.marked(step.point)))
            else:
                self.add(getattr(step, "event", None) or from_log(self.state, None))

    def nodes(self):
        return argument_maps(self.state)[-1].nodes

    def relations(self):
        return {node.id: node.relations for node in self.nodes().values() if not node.id.isalpha()}

    def export(self, kind):
        stored = SimpleNamespace(
            header=SimpleNamespace(id="test", format="rounds"), records=self.state.records
        )
        return export(stored, kind, ExportContext({}, paint)).content


def panel(log=None, between=lambda: None):
    """Two rounds with a reading, a quotation that holds, one that does not, and two members' points."""
    log = log or Log()
    log.add(ReferenceAdded(author=MIKA, title="Town survey", text=f"The {QUOTE}.", url="https://read.test/1"))
    log.frame()
    between()
    first = log.speak(
        "pro",
        1,
        f'Shoppers on foot stop at more shops than drivers passing through. A survey says "{QUOTE}" [1 ✓].',
        citations=[Citation(source=1, quote=QUOTE, result="found", context=QUOTE)],
    )
    log.speak(
        "con",
        1,
        'The pharmacy serves people who cannot walk from the car park. It says "trade fell by half" [1 ✗].',
        citations=[Citation(source=1, quote="trade fell by half", result="not_found")],
    )
    log.speak("chair", 1, "You both want a busy street. Who would pay for the barriers each week?")
    log.speak(
        "pro", 2, "You are right about the pharmacy. Marked bays in Mill Lane would keep it within reach."
    )
    between()
    point = log.write("Where would the buses go?", reply_to=first)
    text = "Ren, the buses would jam Mill Lane outside the school. Diverted traffic only moves the fumes."
    log.speak("con", 2, text, answers=[point])
    log.write("My gran drives there every Saturday.", MIKA)
    between()
    return log


ODD = [
    *["[", "]", "<", ">", "{", "}", "(", ")", "+", "-", "_", "*", "**", "\\", "#", "@", ":", ".", "/", "="],
    *["'", '"', ",", "`", "&", "|", "~", "$", "1", "a", "é", "議論", "。", "「", "」", "🐝"],
    *["[a]:", "<b>:", "[c](d)", "#tag", "#(a", "b)", "@[x]", "@<y>", "//", "/*", "*/", "<!--"],
    *["-->", "===", "(1)", "----", "+>", "->", "><", "_>", ":smile:", ".A.", ":+1:"],
    *(
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\n  + ",
        "\n- ",
        "\n# ",
        "\n1. ",
        "\t",
        "\u3000",
        "\u2028",
        "\ufeff",
        "\x1b",
    ),
    *("{a: b}", "} x", "https://a.test/x_y_z#f", "<script>", "</p>", "&amp;", "![i](https://a.test/i.png)"),
]
ODD_TEXT = st.lists(st.sampled_from(ODD), max_size=14).map("".join).filter(lambda text: one_line(text))


def one_line(text):
    return " ".join(text.replace("\x1b", "").replace("\ufeff", "").split())


def filled_with(topic, name, point, quote):
    """A debate with these texts wherever a member or a page can put one."""
    log = Log(topic)
    log.add(ReferenceAdded(author=MIKA, title=name, text="Text", url=f"https://read.test/{name}"))
    log.frame(topic, point, quote)
    asked = log.write(point, Member(id="2", name=name))
    log.write(POINT, Member(id="2", name=name))
    log.speak("pro", 1, answers=[asked], citations=[Citation(source=1, quote=quote, result="found")])
    return log
