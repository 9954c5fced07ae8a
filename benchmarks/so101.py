"""A rehearsal of a real arm: python -m benchmarks.so101

A simulated person runs `qual-agent setup` on a picture, and puts the block back when asked. The tracker, the drive and
the agent are built from the config file alone, and are joined as the nodes join them, but in one process.
"""

import subprocess
import sys
from collections import Counter, deque
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import mujoco
import numpy as np
import typer
import yaml
from scipy.optimize import least_squares

import qual_agent
from benchmarks.so101_model import (
    BLOCK_SIZE,
    PHYSICS_SECONDS,
    REACH_X,
    REACH_Y,
    URDF,
    Array,
    Servos,
    Webcam,
    build,
    find_models,
)
from qual_agent.config import load_config, read_config_file
from qual_agent.experiment.loop import Policy, run_trials
from qual_agent.experiment.trials import RENDERED_TRIALS, TRIAL_STEPS, Trial, draw_place
from qual_agent.motor.drive import Drive
from qual_agent.motor.jointed import JointedArm, Kinematics
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception import Tracker
from qual_agent.perception.attendant import Attendant
from qual_agent.perception.pictures import write_png
from qual_agent.share import share_path
from qual_agent.worlds.tray import block_pose
from qual_agent.worlds.world import Command, Direction, Layout, Observation, Pose, Poses

FRAME_SECONDS, DELAY_SECONDS = 1 / 15, 0.15
TICKS_A_FRAME, PHYSICS_STEPS_A_TICK = 4, 5
CLOSED_GRIPPER = -0.17
TOUCH_HEIGHT, PUSH_HEIGHT = 0.006, 0.022  # Of the tip's frame, which is 6 mm from the end of the finger.
TOUCH_ERROR = 0.001
FETCH_SECONDS = 4.0  # How long the person takes to answer a request.
GOALS = {Direction.LEFT: "b_y increasing", Direction.RIGHT: "b_y decreasing", Direction.FORWARD: "b_x increasing"}


class Rehearsal:
    """A TrayWorld. Its true poses are as the arm sees the tray, x right and y forward. Its variables are the base's."""

    layout = Layout((-REACH_Y[1], -REACH_Y[0]), REACH_X, hand_size=0.022, block_size=BLOCK_SIZE)

    def __init__(self, models: Path, folder: Path, seed: int, mesh_cell: float = 0.003) -> None:
        self.random = np.random.default_rng(seed)
        self.model = build(models, mesh_cell)
        self.data = mujoco.MjData(self.model)
        self.servos, self.webcam = Servos(self.data), Webcam(self.model, self.random)
        self.config = config = load_config(self._set_up(models / URDF, folder))
        self.motors = config.motor.motors
        self.continuous, self.nominal = config.perception.continuous, config.perception.nominal
        self.tracker, self.drive = Tracker(config.perception), Drive(config.motor)
        self.attendant = Attendant(config.perception, self.tracker.outlines)
        self.drive.arm, self.drive.enabled = JointedArm(config.motor, config.motor.read_urdf()), True

        self._late = mujoco.MjData(self.model)
        self._history = deque([self.data.qpos.copy()], round(DELAY_SECONDS / PHYSICS_SECONDS) + 1)
        self._hands = deque(maxlen=round(config.perception.hand_delay / FRAME_SECONDS * TICKS_A_FRAME) + 1)
        for _ in range(15):
            self.step(None)

    def observe(self) -> Observation:
        self._late.qpos[:] = self._history[0]
        self.frame = self.webcam.shoot(self._late)
        observation = self.tracker.track(self.frame, self._hands[0])
        self.attendant.watch(self.tracker.poses, self.data.time, self.frame)
        self.drive.request = self.attendant.request
        self.drive.see_hand(self.data.time)
        return observation

    def step(self, command: Command | None) -> None:
        if command is not None:
            self.drive.command(command, self.data.time)
        for _ in range(TICKS_A_FRAME):
            if (setpoint := self.drive.update(self.data.time)) is not None:
                self.servos.target = setpoint
            for _ in range(PHYSICS_STEPS_A_TICK):
                self.servos.advance()
                mujoco.mj_step(self.model, self.data)
                self._history.append(self.data.qpos.copy())
            self.drive.joints.update(
                dict(zip(self.config.motor.joints, self.servos.read(), strict=True)), self.data.time
            )
            self._hands.append(tuple(self.drive.hand(self.data.time)[:2]))

    @property
    def ready(self) -> bool:
        return not self.drive.obstacle(self.data.time)

    def poses(self) -> Poses:
        tip = self.data.body(self.config.motor.tip)
        x, y, _ = tip.xpos + tip.xmat.reshape(3, 3) @ self.config.motor.tip_offset
        block = self.data.joint("block").qpos
        return Poses(Pose(-y, x), {"b": block_pose((-block[1], block[0], block[2] - BLOCK_SIZE / 2), block[3:])})

    def place(self, block: str, pose: Pose) -> None:
        self.data.joint("block").qpos[:] = (
            pose.y,
            -pose.x,
            BLOCK_SIZE / 2,
            np.cos(pose.yaw / 2),
            0,
            0,
            np.sin(pose.yaw / 2),
        )
        self.data.joint("block").qvel[:] = 0

    def goal(self, block: str, direction: Direction) -> str:
        return GOALS[direction]

    def close(self) -> None:
        self.webcam.close()

    def _set_up(self, urdf: Path, folder: Path) -> Path:
        """What the person does: name the URDF, click the block and four marks, touch the marks, show a start pose."""
        sections = read_config_file(share_path("config", "so101.yaml"))
        sections["motor"]["urdf"] = str(urdf)
        (folder / "so101.yaml").write_text(yaml.safe_dump(sections))
        arm = Kinematics(MotorSettings(**sections["motor"]), urdf.read_text())

        def guided_to(place: Array) -> Array:
            def miss(joints: Array) -> Array:
                tip, rotation = arm.pose(np.append(joints, [0, CLOSED_GRIPPER]))
                return np.concatenate([tip - place, 0.03 * (rotation[:, 2] - (0, 0, -1))])

            return np.append(least_squares(miss, [0, 0, 0.2, 1.2], bounds=(-1.65, 1.65)).x, [0, CLOSED_GRIPPER])

        marks = np.array([(REACH_X[i], REACH_Y[j], 0) for i, j in ((0, 0), (0, 1), (1, 1), (1, 0))])
        touches = marks + self.random.normal((0, 0, TOUCH_HEIGHT), TOUCH_ERROR, marks.shape)
        poses = [*map(guided_to, touches), guided_to(np.array([np.mean(REACH_X), 0, PUSH_HEIGHT]))]
        self.servos.pose(poses[-1])
        write_png(folder / "camera.png", self.webcam.shoot(self.data))
        block = self.webcam.click(self.data.body("block").xpos + np.array([0, 0, BLOCK_SIZE / 2]))
        flags = [
            ("block", block),
            *(("corner", self.webcam.click(mark)) for mark in marks),
            *(("pose", pose) for pose in poses),
        ]
        arguments = [f"--{flag}={','.join(f'{value:.4f}' for value in values)}" for flag, values in flags]
        files = [folder / "camera.png", "--arm", folder / "so101.yaml", "--out", folder / "my_arm.yaml", "--overwrite"]
        command = [sys.executable, "-m", "qual_agent.cli", "setup", *files, f"--block-height={BLOCK_SIZE}", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return folder / "my_arm.yaml"


def clear_of_the_arm(world: Rehearsal) -> Pose:
    """A random place in the middle of the tray that is, as was asked, neither by the hand nor under the arm."""
    (left, right), (near, far), hand = world.layout.reach_x, world.layout.reach_y, world.poses().hand
    middle = Layout((left + 0.05, right - 0.05), (near + 0.05, far - 0.05), 0.04, BLOCK_SIZE)
    arm = [Pose(share * hand.x, share * hand.y) for share in (0.5, 0.65, 0.8)]
    return draw_place(middle, hand, arm, world.random)


def learn(world: Rehearsal, agent: "qual_agent.Agent", minutes: float) -> Counter[str]:
    """Let it learn, waiting included, and count the requests that made the person put the block back."""
    answered: Counter[str] = Counter()
    asked_for = 0.0
    for _ in range(round(60 * minutes / FRAME_SECONDS)):
        observation = world.observe()
        if world.ready:
            world.step(agent.step(observation))
        else:
            agent.interrupt()
            world.step(agent.rest())
        asked_for = asked_for + FRAME_SECONDS if "put it back" in world.attendant.request else 0.0
        if asked_for > FETCH_SECONDS:
            answered[world.attendant.request.partition(".")[0]] += 1
            world.place("b", clear_of_the_arm(world))
            asked_for = -FETCH_SECONDS
    return answered


def attempt(world: Rehearsal, agent: "qual_agent.Agent", trial: Trial) -> Policy:
    """The goal is set once the arm may move again, after the person has let go. That wait counts as steps."""
    attempts = []

    def policy(observation: Observation) -> Command:
        if not attempts and world.ready:
            attempts.append(agent.attempt(world.goal(trial.block, trial.direction), max_steps=TRIAL_STEPS))
        return attempts[0].step(observation) if attempts else agent.rest()

    return policy


def main(
    seeds: int = 3,
    first_seed: int = 0,
    minutes: float = 10.0,
    trials: int = RENDERED_TRIALS,
    models: Path | None = None,
    out: Path | None = None,
) -> None:
    """--models is example-robot-data's share folder, if it is not installed. --out keeps each config and agent."""
    for seed in range(first_seed, first_seed + seeds):
        with TemporaryDirectory() as scratch:
            (folder := Path(out or scratch, f"seed-{seed}")).mkdir(parents=True, exist_ok=True)
            with closing(Rehearsal(models or find_models(), folder, seed)) as world:
                agent = qual_agent.Agent(
                    world.motors,
                    world.continuous,
                    world.nominal,
                    seed=seed,
                    period=FRAME_SECONDS,
                    keep=world.config.keep,
                )
                answered = learn(world, agent, minutes)
                agent.save(folder / "agent.json")
                print(
                    f"seed {seed}: {agent.steps} steps, put back {answered.total()} times {dict(answered)}", flush=True
                )
                player = lambda trial, world=world, agent=agent: attempt(world, agent, trial)  # noqa: E731
                reasons = Counter(outcome.reason for outcome in run_trials(player, world, seed, trials, ["hard"]))
                print(
                    f"seed {seed}: won {reasons['hit the right way']} of {trials} hard trials {dict(reasons)}",
                    flush=True,
                )


if __name__ == "__main__":
    typer.run(main)
