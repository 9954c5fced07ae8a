# An SO-101 under a JointTrajectoryController, pushing with its closed gripper, which points down.
# Change the names to yours, then: qual-agent setup /image_raw --arm so101.yaml --out my_arm.yaml
# That adds the camera, the block, the start pose and the workspace. docs/settings.md lists every setting.
motor:
  output: trajectory
  topic: /arm_controller/joint_trajectory
  # All of the controller's joints. Leave out the gripper if it has a controller of its own.
  joints: [shoulder_pan, shoulder_lift, elbow_flex, wrist_flex, wrist_roll, gripper]
  base: base_link
  tip: gripper_frame_link
  tip_offset: [-0.0045, 0.0, 0.0]  # The middle of the closed fingers.
  max_speed: 0.08
perception:
  hand:
    size: [0.03, 0.015]  # Of the closed fingers where they meet the block, along the base's x and y.
