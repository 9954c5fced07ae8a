<?xml version="1.0" encoding="UTF-8"?>
<!-- A 640x480 frame is larger than Fast DDS's shared-memory segment, so frames are lost or late.
     Start the CAMERA's node with FASTRTPS_DEFAULT_PROFILES_FILE set to this file.
     It adds no network transport, so ROS_AUTOMATIC_DISCOVERY_RANGE keeps its meaning. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_frames" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>roomy_memory</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
