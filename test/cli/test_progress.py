from qual_agent.cli.progress import Display


def show():
    with Display() as display:
        display.begin("Learning", 1000)
        for done in range(1, 1001):
            display.update(done)
            if done == 450:
                display.say("[bold]:smile:[/x] " + "long " * 40 + "name")


def test_piped_output_is_plain_with_each_line_whole_and_as_it_was_given(capsys):
    show()
    lines = capsys.readouterr().out.splitlines()
    assert lines.pop(4) == "[bold]:smile:[/x] " + "long " * 40 + "name"
    assert lines == [f"Learning: {done:,} of 1,000" for done in range(100, 1001, 100)]


def test_a_terminal_gets_a_bar_with_the_time_left(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    show()
    output = capsys.readouterr().out
    assert all(part in output for part in ("1000/1000", "0:00:00", "left", "[bold]:smile:[/x]"))
    assert "of 1,000" not in output
