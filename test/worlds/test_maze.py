import cv2
import numpy as np
import pytest

from qual_agent.errors import FileError
from qual_agent.worlds.maze_pictures import generate_pictures, read_pictures


@pytest.fixture(scope="module")
def maze():
    from qual_agent.worlds.maze import Maze

    return Maze()


@pytest.mark.needs("gymnasium")
def test_the_maze_is_a_sound_gymnasium_environment(maze):
    from gymnasium.utils.env_checker import check_env

    check_env(maze, skip_render_check=True)
    assert maze.n_cells == 54


@pytest.mark.needs("gymnasium")
def test_optimal_actions_lead_to_the_one_reward(maze):
    for seed in range(10):
        (_, info), rewards, ended = maze.reset(seed=seed), [], False
        while not ended and len(rewards) < maze.n_cells:
            _, reward, ended, _, info = maze.step(maze.optimal_actions()[info["cell"]].argmax())
            rewards.append(reward)
        assert rewards[-1] == sum(rewards) == 100


@pytest.mark.needs("gymnasium")
def test_no_view_comes_twice(maze):
    seen = [image.tobytes() for image, *_ in maze.wander(100, seed=0)]
    maze.survey(lambda image: seen.append(image.tobytes()) or 0, views=1, seed=0)
    assert len(set(seen)) == 154


def test_a_folder_gives_its_pictures_by_name_and_too_few_are_cut_into_tiles(tmp_path):
    pictures = generate_pictures(2, seed=0)
    for name, picture in zip(("a é.PNG", "b.bmp"), pictures, strict=True):
        (tmp_path / name).write_bytes(cv2.imencode(".png", picture)[1].tobytes())
    (tmp_path / "notes.txt").write_text("no picture")
    assert np.array_equal(read_pictures(tmp_path, 2), pictures)
    assert len({tile.tobytes() for tile in read_pictures(tmp_path, 9)}) == 9


def test_a_folder_without_pictures_or_with_a_damaged_one_is_refused(tmp_path):
    with pytest.raises(FileError, match="not a folder with pictures"):
        read_pictures(tmp_path / "missing", 2)
    (tmp_path / "empty.jpg").touch()
    with pytest.raises(FileError, match=r"empty\.jpg"):
        read_pictures(tmp_path, 2)
