"""Drawings of what a visual learner made of the maze: its policy, and the features that it selected."""

import io

import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from qual_agent.perception.arrays import Picture
from qual_agent.visual import VisualLearner
from qual_agent.worlds.maze import MOVES, Maze
from qual_agent.worlds.maze_pictures import VIEW_SIDE, middle_of

CELL_INCHES = 1.5
RIGHT, WRONG = "#0072b2", "#d55e00"  # told apart by colour-blind readers too
ARROW_LENGTH = 0.38  # cells, for an action taken on every view
PITCH = (136, 152)  # pixels across and down from one picture to the next, which leaves room for its class


def draw_policy(maze: Maze, survey: np.ndarray) -> bytes:
    """A PNG of the maze, with an arrow for each action, as long as the share of a cell's views that got it."""
    rows, columns = maze.shape
    figure = Figure(figsize=(CELL_INCHES * columns, CELL_INCHES * rows), layout="constrained")
    axes = figure.add_subplot(xlim=(-0.6, columns + 0.1), ylim=(rows - 0.4, -0.6))
    optimal = maze.optimal_actions()
    for cell, picture in enumerate(maze.pictures):
        y, x = divmod(cell, columns)
        axes.imshow(_rgb(middle_of(picture)), extent=(x - 0.5, x + 0.5, y + 0.5, y - 0.5), alpha=0.3)
        for action, (down, right) in enumerate(MOVES):
            if maze.leads_to[cell, action] == cell:
                ends = np.array([x + right / 2, y + down / 2]) + np.outer([-0.5, 0.5], [down, right])
                axes.plot(*ends.T, color="black", linewidth=4, solid_capstyle="projecting")
            if share := survey[cell, action]:
                colour = RIGHT if optimal[cell, action] else WRONG
                length = ARROW_LENGTH * share
                axes.arrow(x, y, right * length, down * length, width=0.05, color=colour, length_includes_head=True)
    axes.text(columns - 0.4, rows - 1, "exit", va="center", fontsize=16)
    axes.set_axis_off()
    axes.set_title(f"Optimal (blue) on {maze.accuracy(survey):.1%} of new views, and otherwise orange", fontsize=16)
    return _png(figure)


def draw_features(maze: Maze, learner: VisualLearner) -> bytes:
    """A PNG of each cell's picture, with its class and a ring on each selected feature that it shows."""
    rows, columns = maze.shape
    figure = Figure(figsize=(CELL_INCHES * columns, CELL_INCHES * rows * PITCH[1] / PITCH[0]), layout="constrained")
    axes = figure.add_subplot(xlim=(0, columns * PITCH[0]), ylim=(rows * PITCH[1], 0))
    rings = []
    for cell, picture in enumerate(map(middle_of, maze.pictures)):
        left, top = np.multiply(divmod(cell, columns)[::-1], PITCH) + np.subtract(PITCH, VIEW_SIDE) * (0.5, 1)
        axes.imshow(_rgb(picture), extent=(left, left + VIEW_SIDE, top + VIEW_SIDE, top))
        axes.text(left + VIEW_SIDE / 2, top - 2, f"class {learner.classify(picture)}", ha="center", va="bottom")
        rings += [Circle((left + each.x, top + each.y), each.diameter / 2) for each in learner.explain(picture)]
    for colour, width in (("black", 2.5), ("white", 1.0)):
        axes.add_collection(PatchCollection(rings, facecolor="none", edgecolor=colour, linewidth=width))
    axes.set_axis_off()
    axes.set_title("The selected features that put each cell's picture in its class", fontsize=16)
    return _png(figure)


def _rgb(picture: Picture) -> Picture:
    return picture[:, :, ::-1]


def _png(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png")
    return content.getvalue()
