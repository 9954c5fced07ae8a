<?xml version="1.0"?>
<!-- The pale tray, whose top is z = 0, and the camera that looks down on its middle. -->
<robot name="tray" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <xacro:arg name="margin" default="${d.margin}"/>
  <xacro:property name="margin" value="$(arg margin)"/>
  <xacro:property name="depth" value="0.02"/>
  <xacro:property name="middle" value="${(d.reach_x[0] + d.reach_x[1]) / 2} ${(d.reach_y[0] + d.reach_y[1]) / 2}"/>

  <xacro:solid_link name="tray" mass="1" x="${d.reach_x[1] - d.reach_x[0] + 2 * margin}"
                    y="${d.reach_y[1] - d.reach_y[0] + 2 * margin}" z="${depth}" xyz="${middle} ${-depth / 2}"
                    rgb="0.85 0.85 0.85">
    <extra/>
  </xacro:solid_link>

  <gazebo>
    <static>true</static>
  </gazebo>
  <gazebo reference="tray">
    <sensor name="camera" type="camera">
      <!-- Straight down, with forward at the top of the picture. -->
      <pose>${middle} ${d.camera_height} 0 ${pi / 2} ${pi / 2}</pose>
      <topic>camera/image</topic>
      <update_rate>${1 / d.period}</update_rate>
      <camera>
        <horizontal_fov>${2 * atan(d.image_size[0] * d.pixel_size / 2 / d.camera_height)}</horizontal_fov>
        <image>
          <width>${d.image_size[0]}</width>
          <height>${d.image_size[1]}</height>
          <format>R8G8B8</format>
        </image>
        <!-- A block that has fallen is soon beyond the far plane, and so is gone from the picture. -->
        <clip>
          <near>${d.camera_height / 2}</near>
          <far>${d.camera_height + 2 * depth}</far>
        </clip>
      </camera>
    </sensor>
  </gazebo>
</robot>
