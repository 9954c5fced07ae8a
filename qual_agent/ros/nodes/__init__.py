"""One module a node, each with a function named `main`."""

import os

# A node's matrices are small, so BLAS threads would only take cores from the other nodes. They would also start before
# `spin_node` holds signals back, and a signal that reached one while Gazebo starts would leave the simulator hanging.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
