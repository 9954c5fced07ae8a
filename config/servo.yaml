# A UR arm under MoveIt Servo, pushing with a rod on its flange.
# Change the names to yours, then: qual-agent setup /image_raw --arm servo.yaml --out my_arm.yaml
# That adds the camera, the block, the start pose and the workspace. docs/settings.md lists every setting.
#
# Servo needs `command_in_type: speed_units`, and must be switched to twists each time that it starts:
#   ros2 service call /servo_node/switch_command_type moveit_msgs/srv/ServoCommandType "{command_type: 1}"
motor:
  output: twist
  topic: /servo_node/delta_twist_cmds
  joints: [shoulder_pan_joint, shoulder_lift_joint, elbow_joint, wrist_1_joint, wrist_2_joint, wrist_3_joint]
  base: base_link  # The frame that twists are sent in.
  tip: tool0
  tip_offset: [0.0, 0.0, 0.1]  # The end of the rod.
  max_speed: 0.05
perception:
  hand:
    radius: 0.01
