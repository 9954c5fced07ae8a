"""Packaging for pip and for colcon. Tool settings are in pyproject.toml."""

from pathlib import Path

from setuptools import find_packages, setup

NAME = "qual_agent"
NODES = sorted(path.stem for path in Path(NAME, "ros", "nodes").glob("[!_]*.py"))
SHARED = sorted(
    path for top in ("config", "launch", "urdf") for path in Path(top).rglob("*.*") if "__pycache__" not in path.parts
)

setup(
    name=NAME,
    version="0.1.0",
    description="A robot arm that teaches itself readable rules, and turns them into skills",
    license="Apache-2.0",
    python_requires=">=3.11",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.jinja", "*.css"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        *((f"share/{NAME}/{path.parent}", [str(path)]) for path in SHARED),
    ],
    install_requires=[
        "jinja2>=3.1",
        "matplotlib>=3.6",
        "numpy>=1.26",
        "opencv-python-headless>=4.6",
        "pydantic>=2.5",
        "pyyaml>=6",
        "rich>=13",
        "scipy>=1.11",
        "typer>=0.16",
        "xacro",
    ],
    extras_require={
        "mujoco": ["mujoco>=3.2", "joblib>=1.4"],
        "gym": ["gymnasium>=1.0"],
        "recordings": ["rosbags"],
        "arm": ["pin"],
        "dev": ["hypothesis", "import-linter", "mypy", "py_trees", "pytest", "pytest-timeout", "ruff", "types-PyYAML"],
    },
    entry_points={
        "console_scripts": [
            f"qual-agent = {NAME}.cli.main:main",
            *(f"{node} = {NAME}.ros.nodes.{node}:main" for node in NODES),
        ]
    },
)
