# The paper's task, in metres, kilograms, newtons and seconds. The xacro files and the Python code both read this.
# x is right and y is forward. The origin is on the tray, under the middle of the near end of the hand's reach.

reach_x: [-0.2, 0.2]  # where the hand's centre can go
reach_y: [0.0, 0.3]
margin: 0.09          # how far the tray goes on beyond that
hand_size: 0.05
block_size: 0.06
link_width: 0.03

# Flat things under a far camera look the same wherever they are. The boom passes just over the block.
block_height: 0.02
hand_height: 0.028
camera_height: 2.0
image_size: [320, 240]
pixel_size: 0.0025    # on the tray

hand_start: [0.0, 0.15]  # also where the joints read zero
block_start: [0.12, 0.2]

max_force: 500.0
joint_friction: 300.0  # the dead band
joint_damping: 800.0   # sets the top speed: (500 - 300) / 800 = 0.25 m/s
# Gazebo widens the dead band by damping * physics_step / moving mass. A heavy hand on a light carriage keeps that
# to 4%, and the same on both axes.
hand_mass: 100.0
carriage_mass: 1.0
block_mass: 0.1
surface_friction: 0.5  # everywhere, since the two simulators combine unequal values differently

physics_step: 0.005
period: 0.05           # one frame and one command
