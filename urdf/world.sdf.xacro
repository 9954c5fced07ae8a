<?xml version="1.0"?>
<!-- The arm, the tray and the block as three models, which is how Gazebo takes them. -->
<sdf version="1.9" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <xacro:arg name="models" default="."/>  <!-- the folder of arm.urdf, tray.urdf and block.urdf -->
  <xacro:arg name="real_time_factor" default="1"/>  <!-- 0 is as fast as it can -->

  <world name="tray">
    <physics name="physics" type="ignored">
      <max_step_size>${d.physics_step}</max_step_size>
      <real_time_factor>$(arg real_time_factor)</real_time_factor>
    </physics>
    <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
    <plugin filename="gz-sim-user-commands-system" name="gz::sim::systems::UserCommands"/>
    <plugin filename="gz-sim-scene-broadcaster-system" name="gz::sim::systems::SceneBroadcaster"/>
    <plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors">
      <render_engine>ogre2</render_engine>
    </plugin>

    <!-- Shadows would halve the speed of a software renderer. -->
    <scene>
      <ambient>0.4 0.4 0.4</ambient>
      <background>0 0 0</background>
      <shadows>false</shadows>
      <grid>false</grid>
    </scene>
    <light name="lamp" type="directional">
      <direction>0 0 -1</direction>
      <diffuse>0.5 0.5 0.5 1</diffuse>
      <specular>0 0 0 1</specular>
      <cast_shadows>false</cast_shadows>
    </light>

    <include>
      <uri>$(arg models)/tray.urdf</uri>
    </include>
    <include>
      <uri>$(arg models)/arm.urdf</uri>
    </include>
    <include>
      <uri>$(arg models)/block.urdf</uri>
      <pose>${d.block_start[0]} ${d.block_start[1]} 0 0 0 0</pose>
    </include>
  </world>
</sdf>
