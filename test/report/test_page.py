from itertools import islice

import pytest

from qual_agent import Agent, FileError
from qual_agent.experiment.curve import curve_point
from qual_agent.experiment.families import FAMILIES, train
from qual_agent.experiment.loop import attempts, explore, run_trials
from qual_agent.experiment.records import Result
from qual_agent.experiment.run_folder import CURVE, RunFolder
from qual_agent.report.page import write_report
from qual_agent.report.story import Story
from qual_agent.report.subject import Subject
from qual_agent.worlds.toy.pushing import Physics, PushingWorld

WIDE, NARROW = 1280, 360
HOSTILE = ["<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "</style>{{ 7*7 }} $é$ " + "w" * 150]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The folder of a short run that really learned."""
    folder = RunFolder(tmp_path_factory.mktemp("a run é"))
    world, arena = PushingWorld(Physics()), PushingWorld(Physics())
    agent = Agent(world.motors, world.continuous, world.nominal)
    for steps in (0, 2_500):
        list(islice(explore(agent, world, 0), steps))
        outcomes = list(run_trials(attempts(agent, arena), arena, 0, 4, ["hard"]))
        folder.add_to_curve(curve_point(agent, outcomes))
        folder.add_clips(agent.steps, arena.layout, outcomes)
    folder.save_result(Result.of(outcomes, steps=agent.steps, world="toy", wall_seconds=1, seed=0))
    agent.save(folder.agent_path)
    return folder.path


def show(browser, agent_file):
    """Open an agent's page, check what must hold of every page, and return its text."""
    url = write_report(agent_file).as_uri()
    for width in (NARROW, WIDE):
        browser.open(url, width)
        browser.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        requests = {each["request"]["url"] for each in browser.heard("Network.requestWillBeSent")}
        assert requests - {"data:,"} == {url}
        assert not browser.heard("Log.entryAdded")  # A refused request or a malformed drawing would be logged.
        assert not browser.count("script, img, iframe, a")
    return browser.evaluate("document.body.textContent")


def test_the_page_of_a_run_has_every_part(browser, run):
    text, agent = show(browser, run), Agent.load(run / "agent.json")
    assert all(str(rule) in text for rule in agent.rules())
    assert all(discovery.text in text for discovery in agent.discoveries)
    assert browser.count(".success .dot") == 2
    assert browser.count(".lanes circle") == len(agent.discoveries)
    assert browser.count(".histogram .bars") == len(agent.motors) + len(agent.continuous)
    assert browser.count(".mark") == sum(len(agent.landmarks(name)) for name in (*agent.motors, *agent.continuous))
    assert browser.count(".map.square .arrow") > 100
    assert browser.count(".node.skill") > 0
    assert browser.count(".scene") == 2


def test_the_film_plays_and_can_be_paused(browser, run):
    browser.open(write_report(run).as_uri())
    browser.evaluate(
        "window.hand = [...document.querySelectorAll('.hand')].pop(); [window.film] = hand.getAnimations()"
    )
    places = [browser.evaluate(f"film.currentTime = {ms}; getComputedStyle(hand).transform") for ms in (0, 700)]
    assert places[0] != places[1]
    assert browser.evaluate("film.playState") == "running"
    assert browser.evaluate("document.querySelector('.pause').click(); film.playState") == "paused"


def test_an_agent_alone_has_a_page_without_the_trials_of_its_neighbours(browser, run):
    (run / "copy.json").write_bytes((run / "agent.json").read_bytes())
    assert "No trials were recorded" in show(browser, run / "copy.json")
    assert browser.count(".known .curve") == 1
    assert not browser.count("#film")


def test_an_agent_that_knows_nothing_has_a_page(browser, saved):
    assert "no rules yet" in show(browser, saved(Agent({"u": (-1, 1)}, ["x"], ["on"])))


def test_an_agent_with_a_hundred_variables_has_a_page(browser, panel, saved):
    assert "idle93" in show(browser, saved(panel(idle=94)))
    assert browser.count(".histogram") == 100
    assert browser.count(".map.square") == 3


def test_an_agent_of_the_papers_profile_has_a_page(browser, saved):
    world = FAMILIES["no block"].draw(1)
    agent = train(world, 1_500, 0, Agent(world.motors, world.continuous, world.nominal, profile="paper"))
    assert str(agent.rules()[0]) in show(browser, saved(agent))


def test_names_stay_text(browser, panel, saved):
    text = show(browser, saved(panel(axes=HOSTILE, lamps=["<script>", "<b>", "&amp;"])))
    assert all(name in text for name in (*HOSTILE, "<script>", "<b>", "&amp;"))


def test_only_an_earlier_report_is_replaced_unasked(pusher, saved, qual_agent):
    file = saved(pusher)
    before = file.read_bytes()
    for _ in range(2):
        assert str(file.with_name("report.html")) in qual_agent("report", file)
    with pytest.raises(FileError, match="--overwrite"):
        qual_agent("report", file, "--out", file)
    with pytest.raises(FileError, match="not a file"):
        qual_agent("report", file, "--out", file.parent, "--overwrite")
    assert file.read_bytes() == before


def test_a_curve_that_went_through_a_spreadsheet_is_read_or_refused_by_name(pusher, saved):
    subject = Subject.read(saved(pusher))
    curve = subject.file.with_name(CURVE)
    curve.write_bytes("step,landmarks,rules,trials,hard\r\n0,2,0,0,\r\n500,9,8,20,0.5\r\n".encode("utf-8-sig"))
    assert [point.hard for point in Story.of(subject).curve] == [None, 0.5]
    curve.write_text("step;landmarks;rules\n0;2;0\n")
    with pytest.raises(FileError, match=r"curve\.csv is damaged"):
        Story.of(subject)
