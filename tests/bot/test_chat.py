import os
import pty
import re
import select
import signal
import subprocess
import termios
from contextlib import contextmanager

from tests.bot.program import ROWCALL, rowcall

HARD = "which writers seem to be losing their audience?"
PROMPT = "\x1b[?2004h"  # the line editor turns on bracketed paste each time it starts to read


class Screen:
    def __init__(self, process, keyboard):
        self.process, self._keyboard, self._unread = process, keyboard, b""

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def expect(self, *texts):
        for text in texts:
            while text.encode() not in self._unread:
                assert select.select([self._keyboard], [], [], 30)[0], (text, self._unread)
                self._unread += os.read(self._keyboard, 65536)
            self._unread = self._unread.partition(text.encode())[2]


@contextmanager
def terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    variables |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    pipes = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([ROWCALL, *arguments], env=os.environ | variables, **pipes) as process:
        try:
            yield Screen(process, ours)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_the_demo_is_useful_without_ollama():
    done = rowcall("demo", stdin=b"1\nwhich posts have the most comments?\nsql\nexit\nnever asked\n")
    opening, picked, table, sql = done.stdout.split("\n> ")[:4]
    assert done.returncode == 0
    assert ["Send sql" in part for part in (opening, picked, table)] == [False, True, False]
    assert len([line for line in opening.splitlines() if "Ollama" in line]) == 1
    assert re.search(r"^1\. .+\n2\. ", opening, re.MULTILINE)
    assert re.search(r"^Yesterday, .+\n\d+ comments \(.+\)\n[▁-█]{14}$", opening, re.MULTILINE)
    assert re.search(r"\d", picked.partition("\n")[2])
    assert len(re.findall(r"^\w.+  \d+$", table, re.MULTILINE)) >= 5
    assert "SELECT" in sql
    assert "never asked" not in done.stdout


def test_ctrl_c_cancels_a_question_and_history_outlives_the_chat(demo_file, ollama):
    held = ollama.reply(hold=True)
    with terminal("chat", "--db", demo_file, OLLAMA_HOST=ollama.url) as screen:
        screen.expect(PROMPT)
        screen.type(f"{HARD}\r")
        assert held.arrived.wait(30)
        screen.process.send_signal(signal.SIGINT)
        screen.expect("Cancelled.", PROMPT)
        assert held.abandoned.wait(30)
        screen.type("half a thought\x03")
        screen.expect(PROMPT)
        screen.type("\x04")
        assert screen.process.wait(30) == 0
    assert set(ollama.loaded) == set(ollama.models)
    with terminal("chat", "--db", demo_file, "--no-model") as screen:
        screen.expect(PROMPT)
        screen.type("which")
        screen.expect("losing their audience?")


def test_a_missing_model_is_pulled_only_if_the_user_agrees(demo_file, ollama):
    ollama.models.clear()
    with terminal("chat", "--db", demo_file, OLLAMA_HOST=ollama.url) as screen:
        screen.expect("Download gemma3:12b now?")
        screen.type("\r")
        screen.expect("Download qwen3:8b now?")
        screen.type("y\r")
        screen.expect("1.0/1.0 kB", "Ask me")
    assert list(ollama.models) == ["qwen3:8b"]
