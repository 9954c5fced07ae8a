import math

import pytest

from qual_agent import Agent
from qual_agent.worlds.toy.pushing import Physics, PushingWorld
from qual_agent.worlds.world import Pose


def test_a_hard_goal_is_reached_by_going_round_the_block(pusher, scene, pursue):
    world = scene()
    attempt, _ = pursue(pusher, world, "b_x decreasing")
    assert attempt.status == "succeeded"
    assert world.poses().blocks["b"].x < -0.005
    assert world.poses().blocks["b"].y == pytest.approx(0.15, abs=0.003)
    assert attempt.step(world.observe()) == pusher.rest()


def test_the_chain_runs_from_the_goal_down_to_a_motor(pusher, scene):
    attempt = pusher.attempt("b_x decreasing")
    attempt.step(scene().observe())
    assert str(attempt.chain[0].effect) == "b_x decreasing"
    assert attempt.chain[-1].cause.variable in pusher.motors


def test_deleting_the_push_left_rules_takes_that_skill_and_no_other(edited, scene, pursue):
    agent = edited(lambda file: file.update(rules=[r for r in file["rules"] if r["effect"] != "b_x decreasing"]))
    left = agent.attempt("b_x decreasing")
    assert left.status == "failed"
    assert "no rule makes b_x decrease" in left.reason
    assert pursue(agent, scene(), "b_x increasing")[0].status == "succeeded"


def test_deleting_a_motor_rule_names_that_link(edited, scene, pursue):
    agent = edited(lambda file: file.update(rules=[r for r in file["rules"] if r["effect"] != "c_x increasing"]))
    attempt, seen = pursue(agent, scene(), "b_x increasing")
    assert (attempt.status, len(seen)) == ("failed", 1)
    assert "no rule makes c_x increase" in attempt.reason


def test_moving_a_context_landmark_moves_the_approach(pusher, edited, scene, pursue):
    def raise_lower_bound(file):
        rule = next(rule for rule in file["rules"] if rule["effect"] == "b_x increasing")
        name = next(each["above"] for each in rule["regions"][0]["when"] if each["variable"] == "c_y")
        landmark = next(each for each in file["landmarks"] if each["name"] == name)
        landmark.update(low=landmark["low"] + 0.06, high=landmark["high"] + 0.06)

    before, after = (
        pursue(agent, scene(), "b_x increasing")[1][-2]["c_y"] for agent in (pusher, edited(raise_lower_bound))
    )
    assert after - before == pytest.approx(0.03, abs=0.008)


def test_acting_needs_none_of_the_stored_samples(pusher, edited, scene, pursue):
    forgetful = edited(lambda file: file["learning"].update(rows="", ages="", leads=[], gaps=[], premises=None))
    assert pursue(forgetful, scene(), "b_x decreasing")[1] == pursue(pusher, scene(), "b_x decreasing")[1]


def test_an_attempt_changes_nothing_in_the_agent(pusher, saved_pusher, scene, pursue, tmp_path):
    pursue(pusher, scene(), "0.05 < b_x < 0.09")
    pusher.save(tmp_path / "after.json")
    assert (tmp_path / "after.json").read_bytes() == saved_pusher.read_bytes()


@pytest.mark.parametrize(
    "goal",
    ["-0.1 < b_x < -0.06 and 0.18 < b_y < 0.22", "d > 0.12", "d < 0.005", "h_x > 0.15 and h_y < 0.05", "b_x steady"],
)
def test_every_form_of_goal_is_reached_with_no_more_training(pusher, scene, pursue, goal):
    assert pursue(pusher, scene(), goal, max_steps=800)[0].status == "succeeded"


def test_going_to_a_place_does_not_disturb_the_block_on_the_way(pusher, scene, pursue):
    attempt, seen = pursue(pusher, scene(), "h_x > 0.15")
    assert (attempt.status, seen[-1]["b_x"], seen[-1]["b_y"]) == ("succeeded", 0.0, 0.15)


def disturbed(agent, world, goal, disturb):
    """An attempt's end, where `disturb` gives the block's place after each step from the places before and after it."""
    attempt = agent.attempt(goal, 800)
    while attempt.status == "running":
        before = world.poses().blocks["b"]
        world.step(attempt.step(world.observe()))
        if (place := disturb(attempt.steps, before, world.poses().blocks["b"])) is not None:
            world.place("b", place)
    return attempt


SQUARE = "0.06 < b_x < 0.1 and 0.13 < b_y < 0.17"


@pytest.mark.parametrize("steps", [[3], [12], [12, 35, 60, 85]], ids=["on the way", "while pushing", "four times"])
def test_it_plans_again_when_the_block_is_moved(pusher, scene, steps):
    world = scene()
    attempt = disturbed(pusher, world, SQUARE, lambda step, *_: Pose(-0.08, 0.21) if step in steps else None)
    assert (attempt.status, attempt.steps > steps[-1]) == ("succeeded", True)
    assert world.poses().blocks["b"][:2] == pytest.approx((0.08, 0.15), abs=0.02)


def test_it_makes_up_for_a_block_that_slips_sideways_whenever_it_is_pushed(pusher, scene):
    def slip(_, before, after):
        return Pose(after.x, after.y + 0.6 * abs(after.x - before.x)) if after != before else None

    assert disturbed(pusher, scene(), SQUARE, slip).status == "succeeded"


def test_it_gives_up_as_soon_as_the_block_is_moved_out_of_reach(pusher, scene):
    attempt = disturbed(pusher, scene(), SQUARE, lambda step, *_: Pose(-0.25, 0.15) if step == 5 else None)
    assert (attempt.unreachable, attempt.steps < 40) == (True, True)
    assert "beyond the limit of h_x" in attempt.reason


def test_it_gives_up_on_a_block_that_will_not_move_long_before_its_time_is_out(pusher, scene):
    attempt = disturbed(pusher, scene(), SQUARE, lambda _, before, __: before)
    assert (attempt.status, attempt.steps < 400) == ("failed", True)
    assert attempt.reason.startswith("gave up")


@pytest.mark.parametrize(
    ("goal", "cause"), [("h_x > 1", "out of reach"), ("b_x > 5", "out of reach"), ("b_a is false", "no rule")]
)
def test_a_goal_that_cannot_be_reached_fails_at_once_and_says_why(pusher, scene, goal, cause):
    attempt = pusher.attempt(goal)
    assert attempt.step(scene().observe()) == pusher.rest()
    assert (attempt.status, attempt.unreachable) == ("failed", True)
    assert cause in attempt.reason


def test_a_block_with_no_room_behind_it_is_refused(pusher, scene, pursue):
    world = scene()
    world.place("b", Pose(0.2, 0.15))
    assert "beyond the limit of h_x" in pursue(pusher, world, "b_x decreasing")[0].reason


def test_it_backs_away_from_a_limit_that_no_rule_knows_of(edited, pursue):
    def forget_limits(file):
        for rule in (rule for rule in file["rules"] if rule["drive"]):
            rule["regions"][0]["when"] = []

    world = PushingWorld(Physics(start=(-0.2, 0.15)))
    assert pursue(edited(forget_limits), world, "h_x decreasing")[0].status == "succeeded"


def test_a_gate_on_one_direction_does_not_bar_the_other(edited, scene, pursue):
    def add_gate(file):
        rule = next(rule for rule in file["rules"] if rule["effect"] == "h_x increasing")
        rule["regions"][0]["when"].append({"variable": "b_a", "value": 0})

    assert pursue(edited(add_gate), scene(), "h_x decreasing")[0].status == "succeeded"


def test_a_surer_rule_is_passed_over_if_the_block_would_first_have_to_be_moved(edited, scene, pursue):
    def add_rule_for_the_near_edge(file):
        rule = next(rule for rule in file["rules"] if rule["effect"] == "b_x decreasing")
        usual = rule["regions"][0] = rule["regions"][0] | {"successes": 8, "trials": 12}
        file["landmarks"].append({"name": "edge", "variable": "b_y", "low": 0.1, "high": 0.1})
        rule["regions"].append(
            usual | {"successes": 12, "when": [*usual["when"], {"variable": "b_y", "below": "edge"}]}
        )

    attempt, seen = pursue(edited(add_rule_for_the_near_edge), scene(), "b_x decreasing")
    assert (attempt.status, seen[-1]["b_y"]) == ("succeeded", pytest.approx(0.15, abs=0.003))


def test_it_times_out(pusher, scene, pursue):
    attempt, seen = pursue(pusher, scene(), "b_x decreasing", max_steps=5)
    assert (attempt.status, attempt.unreachable, len(seen)) == ("failed", False, 6)


def test_a_change_that_was_already_under_way_does_not_count(pusher, scene):
    attempt, observation = pusher.attempt("b_x decreasing"), scene().observe()
    for step in range(6):
        attempt.step(observation | {"b_x": -0.01 * step})
    assert attempt.status == "running"


def test_a_flicker_below_the_noise_does_not_count(pusher, scene):
    attempt, observation = pusher.attempt("b_x decreasing"), scene().observe()
    for step in range(10):
        attempt.step(observation | {"b_x": -0.002 * (step > 4)})
    assert attempt.status == "running"


def test_one_wild_reading_does_not_count(pusher, scene):
    attempt, observation = pusher.attempt("b_x decreasing"), scene().observe()
    for step in range(10):
        attempt.step(observation | {"b_x": -1e9 * (step == 6)})
    assert attempt.status == "running"


def test_it_looks_for_a_block_that_the_arm_hides(pusher, scene):
    world, attempt = scene(), pusher.attempt("b_x increasing")
    while attempt.status == "running":
        seen = world.observe()
        if math.hypot(seen["h_x"] + 0.15, seen["h_y"] - 0.15) < 0.03:
            seen |= dict.fromkeys(("b_x", "b_y", "c_x", "c_y", "d"), math.nan)
        world.step(attempt.step(seen))
    assert attempt.status == "succeeded"


@pytest.mark.parametrize(("goal", "status"), [("x > 0", "succeeded"), ("x > 2", "failed"), ("x steady", "failed")])
def test_an_agent_that_knows_nothing_stays_at_rest(goal, status):
    attempt = Agent({"u": (-1, 1)}, ["x"]).attempt(goal)
    assert attempt.step({"x": 1.0}) == {"u": 0.0}
    assert attempt.status == status
