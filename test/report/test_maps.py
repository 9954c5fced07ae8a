import math
from dataclasses import replace

from qual_agent.report import atlas
from qual_agent.report.maps import context_maps
from qual_agent.report.subject import Subject


def maps_of(effect, file):
    subject = Subject.read(file)
    return list(context_maps(next(r for r in subject.known.rules if str(r.effect) == effect), subject, 13))


def follow(arrows, x, y):
    """The places that a point passes through if it always takes the nearest arrow."""
    for _ in range(200):
        turn = math.radians(min(arrows, key=lambda arrow: math.dist((arrow.x, arrow.y), (x, y))).degrees)
        x, y = x + math.cos(turn), y + math.sin(turn)
        yield x, y


def inside(rectangle, x, y):
    left, width, top, height = rectangle
    return left < x < left + width and top < y < top + height


def test_the_arrows_lead_round_the_block_to_the_side_that_works(pusher, saved):
    (picture,) = maps_of("b_x decreasing", saved(pusher))
    (block,), ((region, tally),) = picture.hotspots, picture.regions
    assert [axis.label for axis in picture.axes] == ["c_x (m)", "c_y (m)"]
    assert tally.rate == 0.95
    assert [inside(block, *place) for place in picture.route].count(True) == 1
    assert inside(region, *picture.route[-1])
    for start in ((5, 45), (5, 95), (50, 5), (95, 50)):
        assert inside(region, *next(place for place in follow(picture.arrows, *start) if inside(block, *place)))


def test_a_rule_that_cannot_be_used_has_no_arrows(pusher, saved):
    rules = tuple(rule for rule in pusher.knowledge.rules if str(rule.effect) != "c_x decreasing")
    pusher.knowledge = replace(pusher.knowledge, rules=rules)
    (picture,) = maps_of("b_x decreasing", saved(pusher))
    assert not picture.arrows
    assert not picture.route


def test_the_most_useful_rules_keep_their_arrows_when_there_is_no_time_for_all(pusher, saved, monkeypatch):
    monkeypatch.setattr(atlas, "MOST_STEPS", 200)
    subject = Subject.read(saved(pusher))
    maps = atlas.Atlas.of(subject).maps
    assert [bool(maps[rule][0].arrows) for rule in subject.skill_rules] == [True, False, False]
    assert all(maps[rule][0].regions for rule in subject.skill_rules)


def test_one_variable_makes_a_strip_and_three_make_two_maps(panel, saved):
    file = saved(panel())
    (strip,) = maps_of("one is true", file)
    left, width, _, _ = strip.regions[0][0]
    assert {arrow.degrees for arrow in strip.arrows if arrow.x < left} == {0}
    assert {abs(arrow.degrees) for arrow in strip.arrows if arrow.x > left + width} == {180}
    maps = maps_of("three is true", file)
    assert [[axis.label for axis in each.axes] for each in maps] == [["x", "y"], ["x", "z"]]
    assert maps[0].held == ["z is between 0 and 0.2", "two is true"]
    assert all(each.arrows for each in maps)
