import itertools
import math

import cv2
import numpy as np
import pytest

from qual_agent import Agent
from qual_agent.experiment.trials import draw_place
from qual_agent.visual import VisualLearner
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.maze_pictures import generate_pictures
from qual_agent.worlds.toy.printed import PrintedBlockWorld

pytestmark = pytest.mark.needs("rclpy")

PRINTS = [cv2.resize(picture, (24, 24), interpolation=cv2.INTER_AREA) for picture in generate_pictures(2, seed=0)]


class Scene:
    """Sends the node a frame and its observation, and waits for the class."""

    def __init__(self, ros):
        from sensor_msgs.msg import Image, JointState

        self.ros, self.clock = ros, itertools.count(1)
        self.heard = ros.listen(JointState, "classified_observation")
        self.camera, self.observations = ros.publisher(Image, "image"), ros.publisher(JointState, "observation")
        # Discovery is complete only when something has gone all the way round.
        ros.wait_for(lambda: self.heard and not math.isnan(self.heard[-1].position[-1]), repeat=lambda: self.send(0))

    def send(self, kind, x=0.0, d=0.1):
        from std_msgs.msg import Header

        from qual_agent.ros.images import image_message
        from qual_agent.ros.named_values import observation_message, to_stamp

        stamp, frame = to_stamp(next(self.clock)), np.full((240, 320, 3), 200, np.uint8)
        column, row = map(round, DIMENSIONS.pixel(x, 0.15))
        frame[row - 12 : row + 12, column - 12 : column + 12] = PRINTS[kind]
        self.camera.publish(image_message(frame, Header(stamp=stamp)))
        self.observations.publish(observation_message({"b_x": x, "b_y": 0.15, "d": d}, stamp))
        return stamp

    def show(self, kind, **state):
        stamp = self.send(kind, **state)
        self.ros.wait_for(lambda: self.heard[-1].header.stamp == stamp)
        return dict(zip(self.heard[-1].name, self.heard[-1].position, strict=True))

    def class_of(self, kind):
        return [self.show(kind, x=0.1) for _ in range(6)][-1]["class"]


def test_it_learns_which_print_slides_and_keeps_the_class_numbers_over_a_restart(ros, tmp_path):
    node = ros.start("visual_classes", classes=str(tmp_path / "classes.json"), within=1)
    scene = Scene(ros)
    assert scene.show(0) == {"b_x": 0, "b_y": 0.15, "d": 0.1, "class": 0}
    for index in range(40):
        slides, x = index % 2, index / 200 - 0.1
        scene.show(slides, x=x)
        scene.show(slides, x=x, d=0)
        scene.show(slides, x=x + 0.01 * slides, d=0)
    ros.wait_for(lambda: "The rule works" in node.output)
    stuck, sliding = scene.class_of(0), scene.class_of(1)
    assert node.end() == 0
    assert VisualLearner.load(tmp_path / "classes.json").values() == {stuck: [0], sliding: [1]}

    ros.start("visual_classes", classes=str(tmp_path / "classes.json"))
    scene = Scene(ros)
    assert (scene.class_of(0), scene.class_of(1)) == (stuck, sliding)


def test_a_rule_that_names_no_variable_ends_the_node_with_the_cause(ros):
    node = ros.start("visual_classes", cause="gap < 0.1")
    assert node.wait() == 1
    assert "names no variable" in node.output
    assert "Traceback" not in node.output


def push_through_both_nodes(ros, world, steps):
    """The world's close-ups and observations go to visual_classes, and it obeys the learner behind that."""
    from sensor_msgs.msg import Image, JointState
    from std_msgs.msg import Header

    from qual_agent.ros.images import image_message
    from qual_agent.ros.named_values import observation_message, read_command, to_stamp

    classes = ros.start("visual_classes", block="", classes=str(ros.folder / "classes.json"))
    learner = ros.start(
        "learner",
        *("-r", "observation:=classified_observation"),
        agent=str(ros.folder / "agent.json"),
        continuous=list(world.continuous),
        nominal=[*world.nominal, "class"],
        observation_timeout=0.0,
    )
    commands, classified = (ros.listen(JointState, topic) for topic in ("command", "classified_observation"))
    camera, observations = ros.publisher(Image, "image"), ros.publisher(JointState, "observation")
    interrupts = ros.publisher(Header, "interrupt", listeners=2)
    clock, random = itertools.count(1), np.random.default_rng(0)

    def show():
        stamp = to_stamp(0.05 * next(clock))
        camera.publish(image_message(world.close_up(), Header(stamp=stamp)))
        observations.publish(observation_message(world.observe(), stamp))
        return stamp

    ros.wait_for(lambda: commands, "the nodes to find each other", repeat=show, period=0.2)
    for step in range(steps):
        if step % 100 == 0:
            world.place("b", draw_place(world.layout, world.poses().hand, [], random))
            interrupts.publish(Header())
        stamp = show()
        ros.wait_for(lambda stamp=stamp: commands[-1].header.stamp == stamp, "a command")
        world.step(read_command(commands[-1]))
    assert (classes.end(), learner.end()) == (0, 0)
    return classified


def test_the_learner_answers_each_classified_observation_and_keeps_the_class_as_a_variable(ros):
    classified = push_through_both_nodes(ros, PrintedBlockWorld(seed=0), steps=60)
    assert (classified[-1].name[-1], classified[-1].position[-1]) == ("class", 0)
    agent = Agent.load(ros.folder / "agent.json")
    assert "class" in agent.nominal
    assert agent.steps >= 60
