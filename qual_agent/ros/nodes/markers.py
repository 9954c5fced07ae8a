"""What the learner sees and wants, for RViz and for TF."""

import math

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Point, TransformStamped, Vector3
from pydantic import BaseModel, Field
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from qual_agent.ros.goal_status import read_status
from qual_agent.ros.named_values import read_observation
from qual_agent.ros.parameters import declare_settings
from qual_agent.ros.running import run_node
from qual_agent.ros.topics import RELIABLE, listen
from qual_agent.worlds.description import DIMENSIONS

try:
    from tf2_msgs.msg import TFMessage
except ModuleNotFoundError:
    TFMessage = None

HAND_COLOUR = ColorRGBA(r=0.9, g=0.2, b=0.2, a=1.0)
BLOCK_COLOUR = ColorRGBA(r=0.2, g=0.4, b=0.9, a=1.0)
TEXT_COLOUR = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)
TEXT_HEIGHT = 0.025


class MarkerSettings(BaseModel, extra="forbid"):
    frame: str = Field("tray", description="The frame that the observations are in, which must be in metres.")
    blocks: list[str] = Field(["b"], description="The blocks, each with the variables NAME_x and NAME_y.")
    hand_size: float = Field(DIMENSIONS.hand_size, gt=0, description="Metres.")
    block_size: float = Field(DIMENSIONS.block_size, gt=0, description="Metres.")


class MarkersNode(Node):
    def __init__(self) -> None:
        super().__init__("markers")
        self.settings = declare_settings(self, MarkerSettings)
        # TF has one tree for all namespaces, so each robot's frames carry its own.
        self.prefix = f"{self.get_namespace()}/".lstrip("/")
        self.markers = self.create_publisher(MarkerArray, "markers", RELIABLE)
        self.transforms = self.create_publisher(TFMessage, "/tf", RELIABLE) if TFMessage else None
        self.caption = ""
        listen(self, JointState, "observation", self._on_observation)
        listen(self, DiagnosticStatus, "goal_status", self._on_status)

    def _on_status(self, message: DiagnosticStatus) -> None:
        status = read_status(message)
        self.caption = f"{status.goal}: {status.status}"

    def _on_observation(self, message: JointState) -> None:
        observation = read_observation(message)
        header = Header(stamp=message.header.stamp, frame_id=self.settings.frame)
        things = [("h", "hand", self.settings.hand_size, HAND_COLOUR)]
        things += [(name, f"block_{name}", self.settings.block_size, BLOCK_COLOUR) for name in self.settings.blocks]
        markers, transforms = [], []
        for variable, name, size, colour in things:
            x, y = (observation.get(f"{variable}_{axis}", math.nan) for axis in "xy")
            marker = Marker(header=header, ns=name, type=Marker.CUBE, action=Marker.DELETE, color=colour)
            if math.isfinite(x) and math.isfinite(y):
                marker.action, marker.scale = Marker.ADD, Vector3(x=size, y=size, z=size)
                marker.pose.position = Point(x=x, y=y, z=size / 2)
                transforms.append(TransformStamped(header=header, child_frame_id=self.prefix + name))
                transforms[-1].transform.translation = Vector3(x=x, y=y)
            markers.append(marker)
        if self.caption:
            text = Marker(header=header, ns="goal", type=Marker.TEXT_VIEW_FACING, text=self.caption, color=TEXT_COLOUR)
            text.scale.z, text.pose.position.y = TEXT_HEIGHT, DIMENSIONS.tray_corners[0][1]
            markers.append(text)
        self.markers.publish(MarkerArray(markers=markers))
        if self.transforms and transforms:
            self.transforms.publish(TFMessage(transforms=transforms))


def main() -> None:
    run_node(MarkersNode)


if __name__ == "__main__":
    main()
