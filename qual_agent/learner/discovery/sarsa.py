"""Sarsa(λ) over the cells of a rule's context, rewarded for reaching its good region."""

from dataclasses import replace

from qual_agent.learner.knowledge.knowledge import Knowledge
from qual_agent.learner.knowledge.records import Episode

TRACE_DECAY = 0.9  # λ
DISCOUNT = 0.9  # γ


def learn_from(episode: Episode, known: Knowledge) -> Knowledge:
    """Replay an episode's updates in order. The step size is one over the visits to the state."""
    values = {cell: dict(actions) for cell, actions in known.policies.get(episode.rule, {}).items()}
    eligibility: dict[tuple[str, str], float] = {}
    for index, (cell, action) in enumerate(episode.moves):
        value, visits = values.setdefault(cell, {}).get(action, (0.0, 0))
        values[cell][action] = (value, visits + 1)
        if index + 1 < len(episode.moves):
            next_cell, next_action = episode.moves[index + 1]
            target = DISCOUNT * values.get(next_cell, {}).get(next_action, (0.0, 0))[0]
        else:
            target = float(episode.arrived)
        # Replacing traces, as Sutton and Barto have them: an action ends the credit of the others in its cell.
        eligibility = {move: trace * DISCOUNT * TRACE_DECAY for move, trace in eligibility.items() if move[0] != cell}
        eligibility[cell, action] = 1.0
        for (past_cell, past_action), trace in eligibility.items():
            old, count = values[past_cell][past_action]
            visited = sum(taken for _, taken in values[past_cell].values())
            values[past_cell][past_action] = (old + (target - value) * trace / visited, count)
    return replace(known, policies={**known.policies, episode.rule: values})
