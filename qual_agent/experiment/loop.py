"""Learning and trials with the world and the agent in one process."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from qual_agent.experiment.experimenter import Caretaker, Referee
from qual_agent.experiment.trials import REGIMES, TRIAL_STEPS, TRIALS, Outcome, Regime, Trial
from qual_agent.recordings.timeline import Step
from qual_agent.worlds.world import Command, EpisodicWorld, Observation, Pose, TrayWorld, rest_command

if TYPE_CHECKING:
    from qual_agent.learner.agent import Agent

Policy = Callable[[Observation], Command]
Player = Callable[[Trial], Policy]
"""Makes the one attempt at a trial."""


def explore(agent: "Agent", world: TrayWorld, seed: int) -> Iterator[Observation]:
    """Let the agent learn, a step for each item taken, without end. Each item is what it saw."""
    caretaker = Caretaker(world.layout, seed)
    while True:
        observation = world.observe()
        command = agent.step(observation)
        # The agent has seen the block fall before it is put back.
        _put_down(world, caretaker.tick(world.poses()))
        if caretaker.placing:
            agent.interrupt()
        world.step(command)
        yield observation


def explore_episodes(agent: "Agent", world: EpisodicWorld) -> Iterator[Observation]:
    """As `explore`, in a world that ends. The agent sees each episode's last state, and no event spans a reset."""
    while True:
        observation = world.observe()
        command = agent.step(observation)
        if world.ended:
            world.reset()
            agent.interrupt()
        else:
            world.step(command)
        yield observation


def watch(agent: "Agent", steps: Iterable[Step]) -> Iterator[Observation]:
    """As `explore`, but the agent only looks on at a recording."""
    for observation, command, interrupted in steps:
        if interrupted:
            agent.interrupt()
        agent.watch(observation, command)
        yield dict(observation)


def attempts(agent: "Agent", world: TrayWorld) -> Player:
    """An agent as a player. It is given the goal's text, and nothing else of the trial."""
    return lambda trial: agent.attempt(world.goal(trial.block, trial.direction), max_steps=TRIAL_STEPS).step


def run_trials(
    player: Player, world: TrayWorld, seed: int, count: int = TRIALS, regimes: Sequence[Regime] = REGIMES
) -> Iterator[Outcome]:
    """Run `count` trials of each regime, giving each outcome as it comes."""
    referee, rest = Referee(world.layout, seed, count, regimes), rest_command(world.motors)
    policy: Policy | None = None
    while not referee.finished:
        observation, call = world.observe(), referee.tick(world.poses())
        _put_down(world, call.places)
        if call.start:
            policy = player(call.start)
        if call.outcome:
            policy = None
            yield call.outcome
        world.step(policy(observation) if policy else rest)


def _put_down(world: TrayWorld, places: Mapping[str, Pose]) -> None:
    for block, pose in places.items():
        world.place(block, pose)
