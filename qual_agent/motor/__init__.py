"""From the learner's commands to an arm's set-points, within limits that the learner cannot change."""
