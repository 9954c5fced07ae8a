# mypy: allow-untyped-calls
"""Shows any running robot's camera, landmarks and goal in a browser, as `demo --watch` does."""

from contextlib import ExitStack
from pathlib import Path

from pydantic import BaseModel, Field
from rclpy.node import Node

from qual_agent.ros.configured import declare_config
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import run_node
from qual_agent.ros.viewer import watching


class ViewerSettings(BaseModel, extra="forbid"):
    agent: Path | None = Field(None, description="The learner's file, for its landmarks and rules. It is only read.")


def main() -> None:
    with ExitStack() as stack:

        def create() -> Node:
            node = Node("viewer")
            file, config = declare_settings(node, ViewerSettings).agent, declare_config(node)
            page = watching(file and file.expanduser(), config.perception, node.get_logger().info)
            stack.enter_context(page).listen_on(node)
            return node

        run_node(create)


if __name__ == "__main__":
    main()
