"""The signals on which a program ends in good order."""

import signal


def ending_signals() -> list[signal.Signals]:
    """Ctrl-C, a request to end, and the closing of the terminal, unless the program runs under nohup."""
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]
