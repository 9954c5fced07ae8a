"""Choose the peer's setting from a dozen, in two rounds. It takes about 25 minutes on one core.

pip install ".[mujoco]" stable-baselines3 && python benchmarks/peer_dqn_search.py
"""

from statistics import geometric_mean, mean

from peer_dqn_learner import CHECKPOINTS, TARGET, Peer, Setting, curve

SETTINGS = [
    Setting(),
    Setting(hold=4),
    Setting(hold=8),
    Setting(diagonals=True),
    Setting(updates=1),
    Setting(updates=6),
    Setting(penalty=1.0),
    Setting(sees_position=True),
    Setting(updates=4, discount=0.8),
    Setting(updates=4, learning_rate=3e-4, width=256),
    Setting(updates=4, epsilon=0.4, penalty=0.3),
    Setting(updates=4, epsilon=0.1, penalty=0.3, learning_rate=3e-3, width=64),
]
FINALISTS = 8
"""Many, since the settings that start fastest are not always the first to reach the target."""
# None of these is a seed of the side-by-side run.
HEAT_SEEDS, FINAL_SEEDS = range(100, 103), range(200, 204)
HEAT_STEPS = (5_000, 8_000)
FINAL_STEPS = [steps for steps in CHECKPOINTS if 3_000 < steps < 30_000]


def heat(setting):
    score = mean(won for seed in HEAT_SEEDS for _, _, won in curve(Peer(setting, seed), seed, HEAT_STEPS))
    print(f"{score:4.0%} of hard trials early on: {setting}", flush=True)
    return score


def final(setting):
    needed = [
        next((steps for steps, _, won in curve(Peer(setting, seed), seed, FINAL_STEPS) if won >= TARGET), float("inf"))
        for seed in FINAL_SEEDS
    ]
    print(f"{needed} steps to {TARGET:.0%}: {setting}", flush=True)
    return geometric_mean(needed)


if __name__ == "__main__":
    finalists = sorted(SETTINGS, key=heat, reverse=True)[:FINALISTS]
    print("Best:", min(finalists, key=final))
