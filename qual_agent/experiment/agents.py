"""An agent to fit a robot: a new one, or a saved one that is checked against it."""

from pathlib import Path

from qual_agent.errors import FileError
from qual_agent.experiment.run_folder import agent_file
from qual_agent.learner.agent import Agent
from qual_agent.worlds.description import DIMENSIONS
from qual_agent.worlds.world import Robot


def new_agent(robot: Robot, seed: int, profile: str = "default", period: float = DIMENSIONS.period) -> Agent:
    return Agent(robot.motors, robot.continuous, robot.nominal, seed=seed, period=period, profile=profile)


def load_agent(path: Path, robot: Robot) -> Agent:
    """The agent in a file, or in a run folder, provided that it has the robot's motors and variables."""
    agent = Agent.load(agent_file(path))
    for what, its, needed in (
        ("motors", agent.motors, robot.motors),
        ("variables", (*agent.continuous, *agent.nominal), (*robot.continuous, *robot.nominal)),
    ):
        if set(its) != set(needed):
            raise FileError(f"{path} is for the {what} {', '.join(its)}, but here they are {', '.join(needed)}")
    return agent
