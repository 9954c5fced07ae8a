# What ros_gz_bridge carries between Gazebo and the nodes. An entry with no direction would go both ways.
# The service that moves the block is an argument in gazebo.launch.py.
- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS

- ros_topic_name: image
  gz_topic_name: /camera/image
  ros_type_name: sensor_msgs/msg/Image
  gz_type_name: gz.msgs.Image
  direction: GZ_TO_ROS

# The bridge has no mapping for an array of numbers, so each joint has a topic.
- ros_topic_name: arm/u_x/command
  gz_topic_name: /model/arm/joint/slide_x/cmd_force
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

- ros_topic_name: arm/u_y/command
  gz_topic_name: /model/arm/joint/slide_y/cmd_force
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

# True poses, for the experimenter alone. PoseStamped would lose the names of the arm's links.
- ros_topic_name: truth
  gz_topic_name: /model/arm/pose
  ros_type_name: geometry_msgs/msg/TransformStamped
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
  publisher_queue: 100

- ros_topic_name: truth
  gz_topic_name: /model/block/pose
  ros_type_name: geometry_msgs/msg/TransformStamped
  gz_type_name: gz.msgs.Pose
  direction: GZ_TO_ROS
  publisher_queue: 100
