import pytest

from qual_agent import Agent, FileError
from qual_agent.cli.sources import from_recording
from qual_agent.recordings.recording import Recording


@pytest.mark.parametrize(
    ("motor", "period", "cause"), [((-1, 1), 0.05, "from -2 to 2"), ((-2, 2), 0.2, "Give --period 0.2")]
)
def test_an_agent_does_not_go_on_from_a_recording_that_it_would_misread(tmp_path, motor, period, cause):
    (tmp_path / "run.csv").write_text("x,u\n0.1,2\n0.2,-2\n")
    Agent({"u": motor}, ["x"], period=period).save(tmp_path / "agent.json")
    with pytest.raises(FileError, match=cause):
        from_recording(Recording(tmp_path / "run.csv", motors=["u"])).resumed(tmp_path / "agent.json")
