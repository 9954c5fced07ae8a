import tracemalloc

import pytest

from qual_agent.errors import QualAgentError
from qual_agent.recordings.recording import Recording

CLEAN = "time,höhe über,door,u_x,u_y\n0.0,0.25,1,-400,10\n0.1,0.5,0,350.5,-20\n0.2,1.75,1,0,0\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "première prise.csv"
        path.write_bytes(text.encode(encoding))
        recording = Recording(path, **options)
        return recording.motors, recording.continuous, recording.nominal, recording.period, list(recording.steps())

    return read


def test_a_table_tells_its_motors_variables_and_period(read):
    motors, continuous, nominal, period, steps = read(CLEAN)
    assert motors == {"u_x": (-400, 350.5), "u_y": (-20, 10)}
    assert (continuous, nominal, period) == (["höhe über"], ["door"], 0.1)
    assert steps[1] == ({"höhe über": 0.5, "door": 0}, {"u_x": 350.5, "u_y": -20}, False)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + CLEAN.replace("\n", "\r\n"), id="Windows"),
        pytest.param(GERMAN, id="semicolons and decimal commas"),
        pytest.param(CLEAN.replace(",", "\t"), id="tabs"),
        pytest.param(CLEAN.replace(",", ", "), id="spaces after commas"),
        pytest.param("Run 3, with u_x reversed\n\n" + CLEAN, id="a title"),
        pytest.param("Versuch 3;;;;\n;;;;\n" + GERMAN, id="a padded title"),
        pytest.param(CLEAN.replace("\n", "\n\n,,,,\n"), id="empty rows"),
        pytest.param(CLEAN.replace("\n", ",,\n"), id="empty columns"),
        pytest.param(CLEAN.replace(",1,", ",TRUE,").replace("5,0,", "5,False,"), id="words for flags"),
        pytest.param(CLEAN.replace("time", "Time").replace("höhe über", '"höhe über"'), id="capitals and quotes"),
        pytest.param("".join(f"{i or ''},{row}\n" for i, row in enumerate(CLEAN.splitlines())), id="row numbers"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_as_a_clean_one(read, text):
    assert read(text) == read(CLEAN)


def test_a_clock_may_have_any_name_and_unit(read):
    text = CLEAN.replace("time", "Zeit (ms)").replace("0.1,", "100,").replace("0.2,", "200,")
    assert read(text, time="Zeit (ms)=ms") == read(CLEAN)


def test_a_column_that_only_rises_is_not_taken_for_a_sensor_unless_the_period_is_given(read):
    text = "stamp,u_x,u_y\n" + "".join(f"{row / 10},{row % 3 - 1},{row % 2}\n" for row in range(300))
    with pytest.raises(QualAgentError, match='give --time "stamp"'):
        read(text)
    assert read(text, period=0.1)[1] == ["stamp"]


def test_what_is_given_takes_the_place_of_what_was_recorded(read):
    text = "x,gear,note,valve,interrupt\n0.5,2,first,0.3,\n,3,second,0.6,0\n0.7,2,third,0.4,1\n"
    motors, continuous, nominal, period, steps = read(
        text, motors=["valve=0.1:1:0.5"], nominal=["gear"], ignore=["note"], period=2
    )
    assert (motors, continuous, nominal, period) == ({"valve": (0.1, 1, 0.5)}, ["x"], ["gear"], 2)
    assert [step.interrupted for step in steps] == [True, False, True]
    assert str(steps[1].observation["x"]) == "nan"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CLEAN.splitlines()[0], {}, "no two observations"),
        (CLEAN, {"motors": ["ux"]}, 'no column "ux".*Did you mean "u_x"'),
        (CLEAN, {"nominal": ["dor"]}, 'no variable "dor".*Did you mean "door"'),
        (CLEAN, {"motors": ["u_x=500"]}, "NAME=LOW:HIGH"),
        (CLEAN, {"motors": ["u_x=-1:1"]}, "from -400 to 350.5, which is outside -1 to 1"),
        (CLEAN, {"motors": ["höhe über"]}, "where it rests"),
        (CLEAN.replace("0.1,", "50,").replace("0.2,", "100,"), {}, 'every 50 s.*--time "time=ms"'),
        (CLEAN, {"time": "tme"}, 'no column "tme".*Did you mean "time"'),
        (CLEAN, {"time": "time=msec"}, 'no unit of time.*"ms"'),
        (CLEAN.upper(), {}, 'no column "u_x".*Did you mean "U_X"'),
        (CLEAN, {"period": 0}, "above 0"),
        (CLEAN, {"encoding": "cp1252"}, "not UTF-8"),
        ("Title\n" + CLEAN.replace("0.5,0", "high,0"), {}, 'line 4: "high" in column "höhe über" is not a number'),
        (GERMAN.replace("-400", "-1.400"), {}, 'line 2: "-1.400" in column "u_x"'),
        (CLEAN.replace("door", "u_y"), {}, '2 columns named "u_y"'),
        (CLEAN + "0.3,1.5", {}, "line 5: it has 2 cells, and the header has 5"),
        (CLEAN, {"period": 0.001}, "too few for steps of 0.001 s"),
        (CLEAN, {"motors": ["u_x"], "ignore": ["u_x"]}, "cannot be a motor"),
        ("", {}, "has no header"),
        ("x,u_x,u_y\n" + "0,1,1\n0,-1,-1\n" * 9 + "0,1e9,0", {}, r'commands "u_x" to 1e\+09'),
        (CLEAN.replace("0.1,", ","), {}, "line 3: the time is missing"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_with_place_and_cause(read, text, options, cause):
    with pytest.raises(QualAgentError, match=cause):
        read(text, **options)


def test_a_long_table_is_read_without_being_held(tmp_path):
    (tmp_path / "long.csv").write_text("x,u_x,u_y\n" + "0.5,1,-1\n0.6,-1,1\n" * 6_000)
    tracemalloc.start()
    try:
        assert Recording(tmp_path / "long.csv").length == 12_000
        # The rows would take some 6 MB.
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()
