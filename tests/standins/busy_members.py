"""Members who use every feature at random, and note each thing that they did for the audit to look for."""

import re
from dataclasses import dataclass

from tests.standins.audit import is_rest
from tests.standins.classroom import is_node
from tests.standins.course import PILOT
from tests.standins.hall import has

ROUNDS = 2


@dataclass
class Input:
    kind: str
    member: object
    place: object
    value: object
    call: object = None
    """None for a message, which Discord itself has acknowledged."""
    proof: str = ""
    """What the reply says if the bot has taken it."""

    @property
    def is_acknowledged(self):
        return self.call is None or any(self.proof in reply.text for reply in self.call.replies)


class BusyMembers:
    """Each action begins at most one thing and waits for no reply, so a kill can come at any point of it."""

    def __init__(self, hall, site, chance):
        self._hall, self._site, self._chance = hall, site, chance
        self.inputs = []
        self.channels = {
            kind: hall.guild.add_channel(kind) for kind in ("panel", "members", "inquiry", "course", "weekly")
        }
        self.sides = {"Argue for": hall.ren, "Argue against": hall.organiser}
        self.while_down = (self.ask, self.upload, self.speak)
        self.while_up = (
            *(self.start_debate, self.start_members_debate, self.start_inquiry, self.take_side, self.finish),
            *(self.vote, self.say, self.add_note, self.add_reading, self.quiz, self.vote_for_motion),
            *self.while_down,
        )

    async def act(self, actions):
        """Does the first thing, in a random order, that can be done."""
        for action in self._chance.sample(actions, len(actions)):
            if await action():
                return

    def open_threads(self, kind):
        """Those whose discussion has begun, and that nobody has tried to finish."""
        finished = [each.place for each in self.inputs if each.kind == "finish"]
        begun = (t for t in self.channels[kind].threads if any(m.from_bot and m.embeds for m in t.messages))
        return [thread for thread in begun if thread not in finished]

    async def start_debate(self):
        if len(self.open_threads("panel")) < 2:
            topic = f"Should ward {len(self.inputs)} ban cars?"
            url = {"url": self._site.url()} if self._chance.random() < 0.3 else {}
            kind = "start with a page" if url else "start"
            return await self._start(kind, "panel", "debate start", topic=topic, rounds=ROUNDS, **url)
        return None

    async def start_members_debate(self):
        if all(any(map(is_rest, thread.messages)) for thread in self.open_threads("members")):
            topic = f"Should ward {len(self.inputs)} ban buses?"
            return await self._start(
                "start", "members", "debate start", topic=topic, rounds=1, preset="members"
            )
        return None

    async def start_inquiry(self):
        if self._chance.random() < 0.4:
            return await self._start("start", "inquiry", "inquiry start", topic=f"Ward {len(self.inputs)}")
        return None

    async def take_side(self):
        for thread in self.open_threads("members"):
            for label, member in self.sides.items():
                if (card := _last(thread, has("Take a side"))) and not self._has("side", thread, member):
                    return self._note(
                        "side", member, thread, label, await member.click(card, label), "is yours"
                    )
        return None

    async def speak(self):
        for thread in self.open_threads("members"):
            turn = _last(thread, has("🎤"))
            if turn and not any(not m.from_bot and m.id > turn.id for m in thread.messages):
                member = self._hall.ren if "Ren" in turn.text else self._hall.organiser
                text = f"Buses matter in case {len(self.inputs)}, because most pupils have no other way in."
                return self._note("speech", member, thread, await member.say(thread, text))
        return None

    async def ask(self):
        if thread := self._any("panel"):
            message = await self._hall.ren.say(thread, f"And what about case {len(self.inputs)}?")
            return self._note("message", self._hall.ren, thread, message)
        return None

    async def upload(self):
        if self._chance.random() < 0.5 and (thread := self._any("panel")):
            files = {"notes.txt": f"Notes {len(self.inputs)}. {PILOT}".encode()}
            return self._note(
                "upload", self._hall.ren, thread, await self._hall.ren.say(thread, attachments=files)
            )
        return None

    async def say(self):
        if thread := self._any("panel"):
            text, member = f"Who pays in case {len(self.inputs)}?", self._hall.mika
            return self._note(
                "say", member, thread, text, await member.command(thread, "debate say", text=text), text
            )
        return None

    async def vote(self):
        if (thread := self._any("panel")) and (card := _last(thread, has("vote in private"))):
            member = self._newcomer()
            return self._note(
                "vote", member, thread, "agree", await member.click(card, "Agree"), "first vote"
            )
        return None

    async def finish(self):
        for thread in self.open_threads("panel"):
            if rest := _last(thread, is_rest):
                member = self._hall.organiser
                return self._note(
                    "finish", member, thread, None, await member.click(rest, "Finish"), "Finished"
                )
        return None

    async def add_note(self):
        if (thread := self._any("inquiry")) and (node := _last(thread, is_node(2))):
            member = self._newcomer()
            if self._chance.random() < 0.3:
                return self._note(
                    "request", member, thread, 2, await member.click(node, "Questions"), "its way"
                )
            message = await member.say(thread, f"Case {len(self.inputs)} matters to us.", reply_to=node)
            return self._note("note", member, thread, message)
        return None

    async def add_reading(self):
        if self._has("reading", self.channels["course"]) and self._chance.random() < 0.8:
            return None
        name, member, channel = f"week{len(self.inputs)}.txt", self._hall.ren, self.channels["course"]
        call = await member.command(channel, "readings add", file=(name, f"{name}. {PILOT}".encode()))
        return self._note("reading", member, channel, name, call, "Added")

    async def quiz(self):
        channel = self.channels["course"]
        answered = [each.member for each in self.inputs if each.kind == "quiz answer"]
        for each in self.inputs:
            if each.kind == "quiz" and each.is_acknowledged and each.member not in answered:
                card = each.call.replies[0]
                call = await each.member.click(card, re.search(r"(\w)\) W1", card.text)[1])
                return self._note("quiz answer", each.member, channel, None, call, "Not quite")
        if self._has("reading", channel):
            member = self._newcomer()
            return self._note("quiz", member, channel, None, await member.command(channel, "quiz"), "W1")
        return None

    async def vote_for_motion(self):
        if ballot := _last(self.channels["weekly"], lambda message: message.buttons):
            member = self._newcomer()
            return self._note(
                "weekly vote", member, ballot, None, await member.click(ballot, "1"), "You voted"
            )
        return None

    async def _start(self, kind, where, command, **options):
        member, channel = self._newcomer(), self.channels[where]
        call = await member.command(channel, command, **options)
        return self._note(kind, member, channel, options["topic"], call, "/channels/")

    def _newcomer(self):
        return self._hall.guild.add_member(f"Member {len(self.inputs)}")

    def _any(self, kind):
        return self._chance.choice(self.open_threads(kind) or [None])

    def _has(self, kind, place, member=None):
        done = (each for each in self.inputs if each.kind == kind and each.is_acknowledged)
        return any(each.place is place and member in (None, each.member) for each in done)

    def _note(self, *details):
        self.inputs.append(Input(*details))
        return True


def _last(place, condition):
    return next(filter(condition, reversed(place.messages)), None)
