from tests.adapters.references.pdfs import make_pdf, text_page
from tests.standins.hall import has, is_statement
from tests.standins.search import LoopbackSearch, Work
from tests.standins.web import Site

FACT = "Oral checks after exams with AI tools caught 31 students."
STUDY = Work(
    "AI tools in university exams", f"Universities tried AI tools in exams. {FACT}", "https://study.test/a"
)


async def test_a_search_gives_a_marked_quotation_and_a_link_that_members_can_open(empty_hall):
    hall = empty_hall
    hall.model.queue(*[f'A study says "{FACT}" [1]'] * 2)
    async with LoopbackSearch() as search:
        search.offer(STUDY, on="tavily")
        await hall.start_bot(**search.environment("tavily"))
        thread = await hall.rested_debate(rounds=1)
        assert len(search.queries("tavily")) == 3
        await hall.rested_debate(rounds=1, sources="readings")
        assert len(search.queries("tavily")) == 3
    opening = next(filter(is_statement, thread.messages)).text
    assert "🔍" in opening and r"\[1 ✓\]" in opening and "(<https://study.test/a>)" in opening
    assert "searched on Tavily" in thread.messages[0].text
    assert "searched on Tavily" in await hall.ask(hall.ren, thread, "moothall privacy")
    assert f"Found in source: “{FACT}”" in await hall.ask(hall.ren, thread, "debate sources")


async def test_a_search_that_fails_costs_one_notice(empty_hall):
    async with LoopbackSearch() as search:
        search.faults["tavily"] = 503
        await empty_hall.start_bot(**search.environment("tavily"))
        thread = await empty_hall.rested_debate(rounds=4)
    assert sum("Tavily" in message.text for message in thread.messages[1:]) == 1
    assert sum(map(is_statement, thread.messages)) == 12


async def test_a_member_checks_a_quotation_against_a_page_and_an_attached_pdf(hall):
    async with Site() as site:
        thread = await hall.rested_debate(rounds=1, url=site.url())
    pdf = make_pdf([text_page("The first page says little."), text_page(FACT)])
    await hall.ren.say(thread, "", attachments={"study.pdf": pdf})
    await thread.wait_for(has("Reading 2"), timeout=60)
    found = await hall.ask(hall.ren, thread, "debate check", quote="AI TOOLS caught ３１ students")
    assert "Found in source" in found and FACT in found and "p. 2" in found
    assert "Not found" in await hall.ask(hall.ren, thread, "debate check", quote="AI tools caught 3 students")
    assert "too short" in await hall.ask(hall.ren, thread, "debate check", quote="exams")
