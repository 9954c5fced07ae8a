"""One module a node, each with a function named `main`."""

import os

# A node's matrices and pictures are small, so worker threads, which spin while they wait, would only take cores from
# the other nodes. BLAS's would also start before `spin_node` holds signals back, and a signal that reached one while
# Gazebo starts would leave the simulator hanging.
for _variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
    os.environ.setdefault(_variable, "1")
