"""The places where an agent can act: simulators of the paper's tray, and Gymnasium environments."""
