# mypy: allow-untyped-calls
"""A lifecycle node that needs no manager."""

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn


class SelfStartingNode(LifecycleNode):
    """Becomes active by itself, unless the parameter `autostart` is false.

    A subclass builds everything in its constructor, so that a bad setting ends the program with its cause, and calls
    `autostart` last. It acts only while `active`.
    """

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.active = False
        about = ParameterDescriptor(description="Become active without a lifecycle manager.", read_only=True)
        self.declare_parameter("autostart", True, about)

    def autostart(self) -> None:
        if self.get_parameter("autostart").value:
            self.trigger_configure()
            self.trigger_activate()

    def activated(self) -> None:
        """Called once the node has become active."""

    def deactivated(self) -> None:
        """Called once it is active no longer, also when the program ends. Publishing still works."""

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.active = True
        self.activated()
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._leave_active_state()
        return super().on_deactivate(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._leave_active_state()
        return super().on_shutdown(state)

    def destroy_node(self) -> None:
        try:
            self._leave_active_state()
        finally:
            super().destroy_node()

    def _leave_active_state(self) -> None:
        if self.active:
            self.active = False
            self.deactivated()
