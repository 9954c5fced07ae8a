"""Is the reliability that `skills()` states what trials then measure? Every skill of every agent is tried.

    ./run python benchmarks/skills.py [ROW ...]

The paper's three pushes are judged by its trials. Any other skill is attempted from fresh starts in which its goal is
false, leaving out attempts that end as unreachable, such as with the block at the edge of the arm's reach.
"""

import argparse
from functools import partial

import numpy as np

from qual_agent.experiment.families import FAMILIES, train
from qual_agent.experiment.loop import attempts, run_trials
from qual_agent.experiment.trials import TRIAL_STEPS, draw_place
from qual_agent.learner.qualitative.conditions import Value
from qual_agent.worlds.toy.faulty import FaultyButton, GatedPanel
from qual_agent.worlds.toy.panel import PanelWorld
from qual_agent.worlds.world import Direction

ROWS = {
    **{name: (FAMILIES[name].draw, FAMILIES[name].steps) for name in ("paper", "noisy", "shapes", "no block")},
    "gate": (GatedPanel, 8_000),
    "slips": (partial(FaultyButton, slips=0.3), 10_000),
    "jams 20%": (partial(FaultyButton, jams=0.2), 20_000),
    "jams 40%": (partial(FaultyButton, jams=0.4), 20_000),
}
"""The world for a seed, and the steps of learning."""
TOLERANCE, UNRELIABLE = 0.1, 0.9
SETTLING = 8  # steps at rest, which outlast any delay of the senses


def pursue(agent, world, goal):
    attempt = agent.attempt(goal, TRIAL_STEPS)
    while attempt.status == "running":
        world.step(attempt.step(world.observe()))
    return attempt


def start_afresh(agent, world, effect, random):
    """Returns whether the effect is now false."""
    if isinstance(world, PanelWorld):
        world.reset()
    else:
        for block in world.poses().blocks:
            world.place(block, draw_place(world.layout, world.poses().hand, [], random))
        for _ in range(SETTLING):
            world.observe()
            world.step(agent.rest())
    if isinstance(effect, Value) and effect.holds(world.observe()[effect.variable]):
        pursue(agent, world, f"{effect.variable} is {int(not effect.value)}")
    return not (isinstance(effect, Value) and effect.holds(world.observe()[effect.variable]))


def outcomes(agent, world, trials, seed):
    """For each skill's goal, whether each trial was won."""
    found, random = {}, np.random.default_rng(seed)
    if not isinstance(world, PanelWorld):
        for each in run_trials(attempts(agent, world), world, seed, len(Direction) * trials, ["uniform"]):
            found.setdefault(world.goal(each.trial.block, each.trial.direction), []).append(each.won)
    for effect in dict.fromkeys(rule.effect for rule in agent.knowledge.rules if str(rule.effect) not in found):
        made = [pursue(agent, world, str(effect)) for _ in range(trials) if start_afresh(agent, world, effect, random)]
        found[str(effect)] = [a.status == "succeeded" for a in made if not a.unreachable]
    return found


def measure(row, seed, trials):
    """Yields what each skill states, and what was measured. One with under half of its trials made is left out."""
    draw, steps = ROWS[row]
    world = draw(seed)
    agent = train(world, steps, seed)
    found = outcomes(agent, world, trials, seed)
    for skill in agent.skills():
        if len(wins := found[skill.goal]) >= trials / 2:
            if abs(skill.reliability - np.mean(wins)) > TOLERANCE or np.mean(wins) < UNRELIABLE:
                print(f"    seed {seed}: {skill}; won {sum(wins)} of {len(wins)}", flush=True)
            yield skill.reliability, np.mean(wins)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    parser.add_argument("--first-seed", type=int, default=6_000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--trials", type=int, default=200)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print("| world | skills | within 10 points | mean error | worst error | lowest measured |")
    for row in options.rows:
        stated, measured = np.transpose([pair for seed in seeds for pair in measure(row, seed, options.trials)])
        errors = 100 * np.abs(stated - measured)
        cells = (row, len(errors), sum(errors <= 100 * TOLERANCE), f"{errors.mean():.1f}", f"{errors.max():.1f}")
        print("|", " | ".join(map(str, cells)), f"| {measured.min():.0%} |", flush=True)


if __name__ == "__main__":
    main()
