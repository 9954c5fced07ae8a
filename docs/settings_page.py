"""Writes settings.md from the settings themselves: python -m docs.settings_page"""

import json
from pathlib import Path

from pydantic.fields import FieldInfo

from qual_agent.config import Config
from qual_agent.motor.settings import MotorSettings
from qual_agent.perception.settings import CameraSettings, ObjectSettings, PerceptionSettings
from qual_agent.settings import Area, Settings

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """\
# Settings of an arm

`qual-agent setup` writes a YAML file with these settings, and the nodes read it through their parameter `config`.
Each setting under `perception` and `motor` is also a read-only ROS parameter of that node, which overrides the file,
as in `-p max_speed:=0.02`. With no file, the nodes have the settings of the simulated world.

A config file is at most 100 kB. An unknown key, or one that is given twice, is refused.
`python -m docs.settings_page` writes this page from the source.
"""
SECTIONS = {
    "The file": Config,
    "`motor`": MotorSettings,
    "`perception`": PerceptionSettings,
    "`perception.camera`": CameraSettings,
    "`perception.hand` and `perception.blocks.NAME`": ObjectSettings,
    "`motor.workspace` and `perception.reach`": Area,
}
BOUNDS = {"gt": "Above", "ge": "At least", "le": "At most", "max_length": "Entries: at most"}


def page() -> str:
    lines = [INTRODUCTION]
    for title, model in SECTIONS.items():
        lines += [f"## {title}\n", "| setting | default | meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {_default(field)} | {_meaning(field)} |" for name, field in model.model_fields.items()]
        lines.append("")
    return "\n".join(lines)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return (
        ""
        if field.default in (None, [], {}) or isinstance(field.default, Settings)
        else f"`{json.dumps(field.default)}`"
    )


def _meaning(field: FieldInfo) -> str:
    bounds = [
        f"{words} {getattr(rule, key):g}."
        for rule in field.metadata
        for key, words in BOUNDS.items()
        if getattr(rule, key, None) is not None
    ]
    return " ".join([field.description or "", *bounds])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
