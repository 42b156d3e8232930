"""Runs gmonprof on a pseudo-terminal."""
import fcntl
import os
import pty
import re
import select
import signal
import struct
import sys
import termios
import unittest

from harness import GMONPROF, TIME_LIMIT_S

sys.path.append("/usr/lib/python3/dist-packages")  # where Debian has pyte, whichever Python this is
try:
    import pyte
except ImportError:
    pyte = None

UP, DOWN, RIGHT, LEFT, END, ENTER, ESCAPE = "\033[A", "\033[B", "\033[C", "\033[D", "\033[4~", "\r", "\033"


def come_to_the_foreground():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # which a job in the background ignores


class Terminal:
    """`text` is what it has written so far."""

    def __init__(self, case, *arguments, columns=80, rows=24, env=None):
        self.master, slave = pty.openpty()
        self.set_size(columns, rows)
        self.child = case.start(GMONPROF, *arguments, stdin=slave, stdout=slave, stderr=slave, start_new_session=True,
                                preexec_fn=come_to_the_foreground,
                                env={"TERM": "xterm", "COLUMNS": "", "LINES": "", "NO_COLOR": "", "PAGER": ""} | (env or {}))
        os.close(slave)
        case.addCleanup(self.hang_up)
        self.bytes = b""

    def set_size(self, columns, rows):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    @property
    def text(self):
        return self.bytes.decode(errors="replace").replace("\r\n", "\n")

    @property
    def plain(self):
        return re.sub("\033\\[[?\\d]*\\w", "", self.text)

    def receive(self):
        """Returns nothing at the end."""
        assert select.select([self.master], [], [], TIME_LIMIT_S)[0], f"hung: {self}"
        try:
            received = os.read(self.master, 1 << 16)
        except OSError:
            self.child.wait()
            return b""
        self.bytes += received
        return received

    def read(self, until=None):
        """Reads until the pattern shows, or else to the end."""
        while not (until and re.search(until, self.text)):
            if not self.receive():
                assert not until, f"{until} is not in {self}"
                break
        return self.text

    def press(self, *keys):
        os.write(self.master, "".join(keys).encode())
        return self

    def __str__(self):
        return self.text


class Screen(Terminal):
    """What a user would see, by way of a terminal emulator."""

    def __init__(self, case, *arguments, columns=100, rows=24, env=None):
        if not pyte:
            raise unittest.SkipTest("python3-pyte is not installed")
        self.screen = pyte.Screen(columns, rows)
        self.stream = pyte.ByteStream(self.screen)
        # The emulator lacks xterm's codes that repeat a character and scroll.
        super().__init__(case, *arguments, columns=columns, rows=rows, env={"TERM": "linux"} | (env or {}))

    def set_size(self, columns, rows):
        self.screen.resize(rows, columns)
        super().set_size(columns, rows)

    def receive(self):
        received = super().receive()
        self.stream.feed(received)
        return received

    @property
    def selected(self):
        return "".join(line for row, line in enumerate(self.screen.display) if self.screen.buffer[row][0].reverse).rstrip()

    def wait(self, *patterns, selected="", without=None):
        """Reads until the screen has them all, and returns it."""
        while not (all(re.search(pattern, str(self), re.M) for pattern in patterns) and re.search(selected, self.selected)
                   and not (without and re.search(without, str(self), re.M))):
            assert self.receive(), f"it ended with no {patterns} {selected}:\n{self}"
        return str(self)

    def __str__(self):
        return "\n".join(line.rstrip() for line in self.screen.display)
