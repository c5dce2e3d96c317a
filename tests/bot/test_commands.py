import pytest

from adapters.messages import Incoming, Stage
from agent.answer import Answer, Progress, Result, Status, Summary
from agent.cache.store import open_cache
from agent.errors import UnavailableError
from agent.plan.plan import Plan
from agent.question import Rights
from bot.access import admit
from bot.commands import Commands
from bot.settings import AccessOptions

PLAN = Plan(source="blog", sql="SELECT :start", request="how many comments last week?")
ANSWERED = Answer(Status.ANSWERED, "7", sql="SELECT 7", plan=PLAN, result=Result(("n",), ((7,),)))
UNSURE = Answer(Status.UNSURE, "Not sure.", sql="SELECT 7", plan=PLAN)
CLARIFY = Answer(Status.CLARIFY, "Which?", choices=("by likes", "by views"))


class ScriptedAgent:
    def __init__(self):
        self.events = {}  # by question
        self.asked, self.ran, self.forgot = [], [], []

    async def ask(self, question):
        self.asked.append(question)
        for event in self.events.get(question.text, [ANSWERED]):
            if isinstance(event, Exception):
                raise event
            yield event

    async def run(self, plan, rights):
        self.ran.append(plan)
        return ANSWERED

    async def forget(self, plan, rights):
        self.forgot.append(plan)

    async def suggest(self, rights):
        return ["how many posts?"]


@pytest.fixture
def agent():
    return ScriptedAgent()


@pytest.fixture
def say(agent):
    access = AccessOptions(users=["U0BOSS"], chats=["C0OPS"])
    handle = admit(access, Commands(agent, open_cache(None)).respond)

    async def say(text, user="U0ANN", chat="C0OPS"):
        replies = []

        async def send(reply):
            replies.append(reply)

        await handle(Incoming("slack", chat, user, text), send)
        return replies

    return say


async def test_events_are_passed_on_in_order(agent, say):
    agent.events["q"] = [Progress("wait"), ANSWERED, Summary("so")]
    replies = await say(" q\n")
    assert [reply.stage for reply in replies] == [Stage.PROGRESS, Stage.ANSWER, Stage.SUMMARY]
    assert not any(reply.private for reply in replies)
    assert agent.asked[0].rights == Rights()


@pytest.mark.parametrize("text", ["q", "help", "sql", "guess", "1"])
async def test_a_stranger_learns_only_the_ids_to_give(agent, say, text):
    [reply] = await say(text, chat="C0ELSE")
    assert "U0ANN, to access.users" in reply.text
    assert "C0ELSE, to access.chats" in reply.text
    assert reply.private
    assert not agent.asked


async def test_an_allowed_user_is_answered_privately_in_another_chat(agent, say):
    agent.events["q"] = [ANSWERED, Summary("so")]
    replies = await say("q", user="U0BOSS", chat="C0ELSE")
    assert [(reply.text, reply.private) for reply in replies] == [("7", True), ("so", True)]


@pytest.mark.parametrize(
    "text",
    [
        "help desk tickets",
        "fresh signups",
        "sql errors today",
        "forget me requests",
        "guess how many",
        "2026",
    ],
)
async def test_a_command_word_swallows_no_question(agent, say, text):
    await say(text)
    assert [question.text for question in agent.asked] == [text]


@pytest.mark.parametrize("text", ["", "Help!", "/start", "?"])
async def test_help_suggests_questions_that_a_number_picks(agent, say, text):
    [reply] = await say(text)
    assert reply.choices == ("how many posts?",)
    await say("1")
    assert [question.text for question in agent.asked] == ["how many posts?"]


async def test_a_number_picks_a_choice_once_there_are_some(agent, say):
    agent.events["top posts"] = [CLARIFY]
    for text in ("2", "top posts"):
        await say(text)
    for number in ("0", "3"):
        assert (await say(number))[0].text == f"There is no choice {number}."
    for number in ("2.", "1"):
        await say(number)
    assert [question.text for question in agent.asked] == ["2", "top posts", "by views", "by likes"]


async def test_a_number_can_answer_an_open_question(agent, say):
    agent.events["top posts"] = [Answer(Status.CLARIFY, "How many?")]
    for text in ("help", "top posts", "1"):
        await say(text)
    assert agent.asked[-1].text == "1"


async def test_fresh_asks_the_standalone_question(agent, say):
    await say("and last week?")
    await say("fresh")
    assert [(q.text, q.fresh) for q in agent.asked] == [("and last week?", False), (PLAN.request, True)]


async def test_sql_outlasts_small_talk_and_help(agent, say):
    agent.events["thanks"] = [Answer(Status.CHAT, "You're welcome.")]
    for text in ("q", "thanks", "help"):
        await say(text)
    assert (await say("/SQL"))[0].code == "SELECT 7"


async def test_forget_drops_the_last_plan_once(agent, say):
    for text in ("q", "forget", "forget"):
        await say(text)
    assert agent.forgot == [PLAN]


async def test_a_guess_runs_only_on_request_and_is_labelled(agent, say):
    agent.events["hard"] = [UNSURE]
    [offer] = await say("hard")
    await say("fresh")
    assert not agent.ran
    await say("hard")
    [reply] = await say(offer.offers[0].command)
    assert agent.ran == [PLAN]
    assert reply.text == "My best guess, which may be wrong:\n7"


async def test_a_guess_lapses_with_the_next_question(agent, say):
    agent.events = {"hard": [UNSURE], "other": [Answer(Status.DECLINED, "The data can't tell.")]}
    for text in ("hard", "other", "guess"):
        await say(text)
    assert not agent.ran


@pytest.mark.parametrize("command", ["sql", "fresh", "forget", "guess"])
async def test_commands_reach_no_other_person_or_chat(agent, say, command):
    agent.events["hard"] = [UNSURE]
    await say("hard", user="U0BOSS", chat="C0ELSE")
    await say("hard", user="U0ANN")
    assert "ask a question first" in (await say(command, user="U0BOSS"))[0].text
    assert agent.asked[0].conversation != agent.asked[1].conversation


async def test_an_unknown_slash_command_costs_no_model_call(agent, say):
    assert (await say("/settings"))[0].text == "I don't know that command."
    assert not agent.asked


async def test_a_failure_is_explained_and_a_bug_only_logged(agent, say, caplog):
    agent.events = {"down": [UnavailableError("The database is down.")], "bug": [KeyError("internals")]}
    assert (await say("down"))[0].text == "The database is down."
    assert "internals" not in (await say("bug"))[0].text
    assert "internals" in caplog.text
