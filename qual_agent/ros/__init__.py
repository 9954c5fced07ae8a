"""ROS 2: the only folder that imports it. The nodes are thin shells around the library."""
