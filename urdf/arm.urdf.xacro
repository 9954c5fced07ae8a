<?xml version="1.0"?>
<!-- A force-driven arm with two sliding joints. A carriage runs left and right on a rail at the near side of the
     tray, and a boom slides through it, forward over the block, with the red hand at its end. -->
<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <xacro:property name="clearance" value="0.002"/>  <!-- of the hand over the tray, and of the boom over the block -->
  <xacro:property name="thickness" value="0.004"/>  <!-- of the rail and the boom -->
  <xacro:property name="boom_z" value="${d.block_height + clearance + thickness / 2}"/>
  <xacro:property name="rail_y" value="${d.reach_y[0] - d.margin - d.link_width}"/>
  <xacro:property name="boom_length" value="${d.reach_y[1] - rail_y + d.link_width}"/>
  <xacro:property name="link_rgb" value="0.15 0.15 0.15"/>

  <xacro:macro name="slide" params="name parent child axis start travel">
    <joint name="${name}" type="prismatic">
      <origin xyz="${start * axis[0]} ${start * axis[1]} 0"/>
      <parent link="${parent}"/>
      <child link="${child}"/>
      <axis xyz="${axis[0]} ${axis[1]} 0"/>
      <!-- Damping sets the top speed. The velocity limit is never met, as the simulators treat it differently. -->
      <limit lower="${travel[0] - start}" upper="${travel[1] - start}" effort="${d.max_force}" velocity="10"/>
      <dynamics friction="${d.joint_friction}" damping="${d.joint_damping}"/>
    </joint>
    <gazebo>
      <plugin filename="gz-sim-apply-joint-force-system" name="gz::sim::systems::ApplyJointForce">
        <joint_name>${name}</joint_name>
      </plugin>
    </gazebo>
  </xacro:macro>

  <link name="world"/>
  <joint name="mount" type="fixed">
    <parent link="world"/>
    <child link="rail"/>
  </joint>

  <link name="rail">
    <xacro:box_inertia mass="1" x="${d.link_width}" y="${d.link_width}" z="${thickness}" xyz="0 ${rail_y} 0"/>
    <xacro:visible_box name="rail" size="${d.reach_x[1] - d.reach_x[0] + 2 * d.margin} ${d.link_width} ${thickness}"
                       xyz="0 ${rail_y} 0" rgb="${link_rgb}"/>
  </link>

  <xacro:slide name="slide_x" parent="rail" child="carriage" axis="${(1, 0)}"
               start="${d.hand_start[0]}" travel="${d.reach_x}"/>

  <link name="carriage">
    <xacro:box_inertia mass="${d.carriage_mass}" x="${d.hand_size}" y="${d.link_width}" z="${boom_z}"
                       xyz="0 ${rail_y} ${boom_z / 2}"/>
    <xacro:visible_box name="carriage" size="${d.hand_size} ${d.link_width} ${boom_z}"
                       xyz="0 ${rail_y} ${boom_z / 2}" rgb="${link_rgb}"/>
  </link>

  <xacro:slide name="slide_y" parent="carriage" child="hand" axis="${(0, 1)}"
               start="${d.hand_start[1]}" travel="${d.reach_y}"/>

  <xacro:solid_link name="hand" mass="${d.hand_mass}" x="${d.hand_size}" y="${d.hand_size}"
                    z="${d.hand_height - clearance}" xyz="0 0 ${(d.hand_height + clearance) / 2}" rgb="0.9 0.02 0.02">
    <extra>
      <xacro:visible_box name="boom" size="${d.link_width} ${boom_length} ${thickness}"
                         xyz="0 ${-boom_length / 2} ${boom_z}" rgb="${link_rgb}"/>
    </extra>
  </xacro:solid_link>

  <xacro:pose_publisher links="true" model="false"/>
</robot>
