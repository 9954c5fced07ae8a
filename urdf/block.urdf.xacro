<?xml version="1.0"?>
<!-- The blue block. Its origin is the middle of its underside, so it stands on the tray at z = 0. -->
<robot name="block" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <xacro:solid_link name="block" mass="${d.block_mass}" x="${d.block_size}" y="${d.block_size}" z="${d.block_height}"
                    xyz="0 0 ${d.block_height / 2}" rgb="0.02 0.1 0.9">
    <extra/>
  </xacro:solid_link>

  <xacro:pose_publisher links="false" model="true"/>
</robot>
