# A two-axis gantry under a ForwardCommandController, with a coloured hand that the camera tracks.
# Change the names to yours, then: qual-agent setup /image_raw --arm gantry.yaml --out my_arm.yaml
# That adds the camera, the objects and the workspace. docs/settings.md lists every setting.
motor:
  output: forward
  interface: position  # What the controller's interface_name says. A wrong one is dangerous.
  topic: /forward_position_controller/commands
  joints: [x_axis, y_axis]  # All of the controller's joints, in its order.
  max_speed: 0.05
