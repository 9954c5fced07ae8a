<?xml version="1.0"?>
<package format="3">
  <name>qual_agent_interfaces</name>
  <version>0.1.0</version>
  <description>The Achieve action, with which other ROS software calls qual_agent's skills</description>
  <maintainer email="maintainers@example.org">qual_agent maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
