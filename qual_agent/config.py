"""The config file of one arm, which composes each part's own settings."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, ValidationError

from qual_agent.errors import FileError
from qual_agent.files import Model, PathLike, first_problem, read_bytes
from qual_agent.learner.qualitative.variables import Variables
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception.settings import BLOCK, CameraSettings, ObjectSettings, PerceptionSettings
from qual_agent.settings import Settings
from qual_agent.worlds.description import DIMENSIONS

MOST_CONFIG_BYTES = 100_000
# As Gazebo renders the materials in urdf/.
SIMULATED_HAND, SIMULATED_BLOCK, SIMULATED_TRAY = (192, 30, 30), (30, 73, 192), (192, 192, 192)


class Config(Settings):
    """One arm and its camera."""

    perception: PerceptionSettings = Field(description="The camera, and what it tracks.")
    motor: MotorSettings = Field(
        default=MotorSettings(interface="effort"), description="The arm, its controller and its limits."
    )
    keep: str | None = Field(
        default=None, description="A goal that practice prefers to keep true, such as `-0.1 < b_x < 0.1`."
    )

    @property
    def variables(self) -> Variables:
        return Variables(self.motor.motors, self.perception.continuous, self.perception.nominal)

    def setup(self) -> dict[str, Any]:
        """The settings that give the variables and the commands their meaning, for an agent to remember."""
        perception = self.perception.model_dump(mode="json", include={"camera", "hand", "blocks"})
        motor = self.motor.model_dump(
            mode="json",
            include={"motors", "joints", "axes", "tip", "tip_offset", "base", "start", "max_speed", "max_effort"},
        )
        motor["interface"] = self.motor.quantity
        parts = {"perception": perception, "motor": motor}
        return {f"{part}.{key}": value for part, values in parts.items() for key, value in values.items()}

    def check_setup(self, remembered: dict[str, Any], agent_file: PathLike) -> None:
        """Refuse an agent that learned under another set-up, since its rules would move this arm wrongly."""
        if remembered and (changed := [key for key, value in self.setup().items() if remembered.get(key) != value]):
            raise FileError(
                f"{agent_file} was learned with another set-up, which differs in {', '.join(changed)}. "
                "Start a new agent in another file, or go on with this one by accept_setup:=true"
            )


def load_config(path: PathLike | None) -> Config:
    """The config in a file, or that of the simulated world if there is no path."""
    if not path:
        return simulated_config()
    if (sections := read_config_file(path)).keys() <= {"motor", "keep"}:
        raise FileError(f"{path} has no `perception:` section. `qual-agent setup CAMERA --arm {path}` writes one")
    return validated(Config, sections, path)


def validated(model: type[Model], values: object, origin: PathLike) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise FileError(f"{origin}: {first_problem(error)}") from error


def read_config_file(path: PathLike) -> dict[str, Any]:
    """A config file's sections, unchecked, with the files that they name made absolute."""
    if len(content := read_bytes(path)) > MOST_CONFIG_BYTES:
        raise FileError(f"{path} is larger than a config file's limit of {MOST_CONFIG_BYTES // 1000} kB")
    try:
        sections = yaml.load(content, _StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise FileError(f"{path}{line}: {error.problem}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise FileError(f"{path} is not YAML text in UTF-8: {str(error).splitlines()[0]}") from error
    if not isinstance(sections, dict):
        raise FileError(f"{path} has no `perception:` and `motor:` sections. `qual-agent setup` writes them")
    for part, key in (("perception", "example"), ("motor", "urdf")):
        if isinstance(section := sections.get(part), dict) and isinstance(section.get(key), str):
            section[key] = Path(path).absolute().parent / Path(section[key]).expanduser()
    return sections


def simulated_config() -> Config:
    """The paper's world, as urdf/ describes it."""
    world = DIMENSIONS
    hand = ObjectSettings(colour=SIMULATED_HAND, size=(world.hand_size,) * 2, height=world.hand_height)
    block = ObjectSettings(colour=SIMULATED_BLOCK, size=(world.block_size,) * 2, height=world.block_height)
    camera = CameraSettings(
        pixels=[world.pixel(*corner) for corner in world.tray_corners],
        points=list(world.tray_corners),
        position=(*world.middle, world.camera_height),
        resolution=world.image_size,
    )
    return Config(
        perception=PerceptionSettings(
            camera=camera, hand=hand, blocks={BLOCK: block}, table_colour=SIMULATED_TRAY, ask=False
        ),
        motor=MotorSettings(interface="effort", max_effort=world.max_force, needs_camera=False),
    )


class _StrictLoader(yaml.SafeLoader):
    """Refuses a key that is given twice, where YAML libraries silently take the second. That could lift a limit."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)
