"""What each part of the default profile is worth, when it alone is put back to the paper's.

./run python benchmarks/parts.py runs/parts
"""

import argparse
from dataclasses import fields, replace
from pathlib import Path

from qual_agent.experiment.figure import mean_and_error
from qual_agent.experiment.study import Plan, run_study
from qual_agent.learner.profiles import PROFILES, Profile


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--agents", type=int, default=3)
    options = parser.parse_args()
    default, paper = PROFILES["default"], PROFILES["paper"]
    # The default's other parts steer by the fit of the motors, so that stays.
    paper = replace(paper, proposer=replace(paper.proposer, fits_motors=True))
    mixed = {
        f"paper-{part.name}": replace(default, **{part.name: getattr(paper, part.name)}) for part in fields(Profile)
    }
    PROFILES.update(mixed)
    plan = Plan(kinds=("default", *mixed), agents=options.agents, steps=16_000, every=4_000, trials=25)
    scores = run_study(plan, options.folder, jobs=1)  # Another process would not know the mixed profiles.
    print("Hard trials won after", *(f"{step:,}" for step in plan.snapshots[1:]), "steps")
    for kind in plan.kinds:
        rates = (mean_and_error(scores, kind, step, "hard") for step in plan.snapshots[1:])
        print(f"{kind:15}", *(f"{mean:5.0%} ± {error:<4.0%}" for mean, error in rates))


if __name__ == "__main__":
    main()
