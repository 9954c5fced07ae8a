"""Your own robot: a gantry with a switch somewhere along it. The agent is told only the names."""

from qual_agent import Agent

agent = Agent(motors={"drive": (-1, 1)}, continuous=["position"], nominal=["switch"])
state = {"position": 0.0, "switch": False}


def apply(command):
    state["position"] = min(max(state["position"] + 0.02 * command["drive"], 0.0), 1.0)
    state["switch"] = 0.6 < state["position"] < 0.7


for _ in range(3000):
    apply(agent.step(state))
print(*agent.rules(), sep="\n")

state.update(position=0.0, switch=False)
attempt = agent.attempt("switch is true")
while attempt.status == "running":
    apply(attempt.step(state))
assert attempt.status == "succeeded", attempt.reason
