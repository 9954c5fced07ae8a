<?xml version="1.0"?>
<!-- The dimensions, and the macros that the arm, the tray and the block are made of. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:property name="d" value="${xacro.load_yaml('dimensions.yaml')}" lazy_eval="false"/>

  <xacro:macro name="visible_box" params="name size xyz rgb">
    <visual name="${name}_visual">
      <origin xyz="${xyz}"/>
      <geometry><box size="${size}"/></geometry>
      <material name="${name}"><color rgba="${rgb} 1"/></material>
    </visual>
  </xacro:macro>

  <xacro:macro name="box_inertia" params="mass x y z xyz">
    <inertial>
      <origin xyz="${xyz}"/>
      <mass value="${mass}"/>
      <inertia ixx="${mass * (y*y + z*z) / 12}" iyy="${mass * (x*x + z*z) / 12}" izz="${mass * (x*x + y*y) / 12}"
               ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <!-- A link that is one box, seen and solid. Anything in the macro's body is added to the link. -->
  <xacro:macro name="solid_link" params="name mass x y z xyz rgb **extra">
    <link name="${name}">
      <xacro:box_inertia mass="${mass}" x="${x}" y="${y}" z="${z}" xyz="${xyz}"/>
      <xacro:visible_box name="${name}" size="${x} ${y} ${z}" xyz="${xyz}" rgb="${rgb}"/>
      <collision name="${name}_collision">
        <origin xyz="${xyz}"/>
        <geometry><box size="${x} ${y} ${z}"/></geometry>
      </collision>
      <xacro:insert_block name="extra"/>
    </link>
    <gazebo reference="${name}">
      <mu1>${d.surface_friction}</mu1>
      <mu2>${d.surface_friction}</mu2>
    </gazebo>
  </xacro:macro>

  <!-- One pose a message, which ros_gz_bridge can carry as PoseStamped, on /model/MODEL/pose. -->
  <xacro:macro name="pose_publisher" params="links model">
    <gazebo>
      <plugin filename="gz-sim-pose-publisher-system" name="gz::sim::systems::PosePublisher">
        <publish_link_pose>${links}</publish_link_pose>
        <publish_model_pose>${model}</publish_model_pose>
        <!-- Gazebo 8 publishes a model's pose only with this as well. -->
        <publish_nested_model_pose>${model}</publish_nested_model_pose>
        <use_pose_vector_msg>false</use_pose_vector_msg>
        <update_frequency>${1 / d.period}</update_frequency>
      </plugin>
    </gazebo>
  </xacro:macro>
</robot>
