<?xml version="1.0"?>
<package format="3">
  <name>qual_agent</name>
  <version>0.1.0</version>
  <description>A robot arm that teaches itself readable rules, and turns them into skills</description>
  <maintainer email="maintainers@example.org">qual_agent maintainers</maintainer>
  <license>Apache-2.0</license>
  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
