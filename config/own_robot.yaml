# A robot with no camera, joined to the learner by this file alone. Give it to all three nodes:
#   ros2 run qual_agent observer --ros-args --params-file own_robot.yaml     (and learner, and motor)
/**/observer:
  ros__parameters:
    variables:
      lift: {topic: joint_states, field: "position[lift_joint]"}
      gap: {topic: range, field: range}
      switch: {topic: switch, field: data, max_age: 0}  # sent only when it changes

/**/learner:
  ros__parameters:
    motors:
      u_lift: [-0.2, 0.2]
    continuous: [lift, gap]
    nominal: [switch]
    needs_motor: true

/**/motor:
  ros__parameters:
    motors:
      u_lift: [-0.2, 0.2]
    output: forward
    topic: lift_controller/commands
    interface: velocity
    max_speed: 0.2  # what the ends of the motor's range stand for
    needs_camera: false
