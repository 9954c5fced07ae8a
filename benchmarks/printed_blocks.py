"""Only a pattern printed on a block says whether it slides. Does its class enter the pushing rules, and predict it?

    python benchmarks/printed_blocks.py [--seeds 0 1 2] [--steps N]

A trial puts a new block down, draws left, right or forward, and reads the agent's rule for that push: it predicts
that the block will move if one of the rule's regions admits the block's class.
"""

import argparse

import numpy as np

from qual_agent import Agent
from qual_agent.experiment.trials import TRIALS, draw_place
from qual_agent.learner.qualitative.variables import Variables
from qual_agent.visual import VisualLearner
from qual_agent.visual.rule_watcher import RuleWatcher, WatchedRule
from qual_agent.worlds.toy.printed import PrintedBlockWorld
from qual_agent.worlds.world import Direction

STEPS_A_BLOCK = 100


def new_block(world, random, *told):
    world.place("b", draw_place(world.layout, world.poses().hand, [], random))
    for each in told:
        each.interrupt()


def learn(world, steps, seed, random):
    agent = Agent(world.motors, world.continuous, (*world.nominal, "class"), seed=seed)
    variables = Variables(world.motors, world.continuous, world.nominal)
    watcher = RuleWatcher(WatchedRule(), variables, VisualLearner(n_actions=1, seed=seed))
    for step in range(steps):
        if step % STEPS_A_BLOCK == 0:
            new_block(world, random, agent, watcher)
        observation = world.observe()
        world.step(agent.step({**observation, "class": watcher.step(observation, world.close_up)}))
        if lesson := watcher.take_lesson():
            watcher.learner.fit(lesson)
    return agent, watcher.learner


def predicts_motion(rules, goal, seen_class):
    regions = [region for rule in rules if str(rule.effect) == goal for region in rule.regions]
    return any(
        all(each.holds(seen_class) for each in region.conditions if each.variable == "class") for region in regions
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--steps", type=int, default=8000)
    options = parser.parse_args()
    for seed in options.seeds:
        world, random = PrintedBlockWorld(seed), np.random.default_rng([seed, 1])
        agent, learner = learn(world, options.steps, seed, random)
        rules = [rule for rule in agent.rules() if rule.effect.variable in ("b_x", "b_y")]
        moved = {number: values[0] for number, values in learner.values().items()}
        by_rules, by_class = [], []
        for direction in random.choice(list(Direction), TRIALS):
            new_block(world, random)
            seen_class = learner.classify(world.close_up())
            by_rules.append(predicts_motion(rules, world.goal("b", direction), seen_class) != world.stuck)
            by_class.append((moved[seen_class] > max(moved.values()) / 2) != world.stuck)
        print(f"seed {seed}: the rules predict {np.mean(by_rules):.1%}, and the class alone {np.mean(by_class):.1%}")
        print("  moved when touched:", ", ".join(f"class {number} {share:.0%}" for number, share in moved.items()))
        print(*(f"  {rule}" for rule in rules), sep="\n", flush=True)


if __name__ == "__main__":
    main()
