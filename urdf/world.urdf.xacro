<?xml version="1.0"?>
<!-- The arm, the tray and the block as one tree, which is how MuJoCo takes them. -->
<robot name="tray_world" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="arm.urdf.xacro"/>
  <xacro:include filename="tray.urdf.xacro"/>
  <xacro:include filename="block.urdf.xacro"/>

  <joint name="stand" type="fixed">
    <parent link="world"/>
    <child link="tray"/>
  </joint>
  <joint name="block" type="floating">
    <origin xyz="${d.block_start[0]} ${d.block_start[1]} 0"/>
    <parent link="world"/>
    <child link="block"/>
  </joint>

  <mujoco>
    <compiler discardvisual="false" fusestatic="false"/>
    <!-- Without noslip, a joint creeps under a force that is inside its dead band.
         With the default friction cone, the light block sinks into the hand that pushes it. -->
    <option timestep="${d.physics_step}" noslip_iterations="1" cone="elliptic"/>
  </mujoco>
</robot>
