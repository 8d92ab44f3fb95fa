"""subprocess and os.system on the agent's shell. A child runs to its end, once all its input is there."""

import errno
import io
import os
import shlex
import shutil
import subprocess
import sys
from subprocess import DEVNULL, PIPE, STDOUT

from . import host

TIMED_OUT, NOT_FOUND = 124, 127
waiting = []


def shell(command, cwd=None, env=None, stdin=b""):
    """The exit code, output and errors of a command line. With `stdin` None, it gets the script's own."""
    host.flush_streams()
    env = {os.fsdecode(name): os.fsdecode(value) for name, value in (os.environ if env is None else env).items()}
    request = {"command": command, "cwd": cwd or os.getcwd(), "env": env, "inherit": stdin is None}
    code, output, errors = host.call("shell", request, stdin or b"")
    return code, bytes(output), bytes(errors)


def which(cmd, mode=os.F_OK | os.X_OK, path=None):
    name = os.fsdecode(cmd)
    if "/" in name and os.path.isfile(name):
        return name
    code, output, _ = shell(f"command -v {shlex.quote(name.removeprefix('/usr').removeprefix('/bin/'))}")
    return None if code else os.path.join("/usr/bin", output.decode().strip())


def descriptor(target):
    return target if isinstance(target, int) else target.fileno()


class Input(io.BytesIO):
    """A child's input, which is kept when it is closed."""

    def close(self):
        if not self.closed:
            self.data = self.getvalue()
        super().close()


class Output(io.RawIOBase):
    """A child's output. Reading it makes the child run."""

    def __init__(self, run):
        self.run, self.data = run, io.BytesIO()

    def readable(self):
        return True

    def readinto(self, buffer):
        self.run()
        return self.data.readinto(buffer)


class Popen:
    __module__ = "subprocess"
    __class_getitem__ = classmethod(type(list[int]))
    pid = 1000

    def __init__(
        self, args, bufsize=-1, executable=None, stdin=None, stdout=None, stderr=None, preexec_fn=None, close_fds=True,
        shell=False, cwd=None, env=None, universal_newlines=None, *rest, encoding=None, errors=None, text=None, **options,
    ):
        words = [os.fsdecode(word) for word in ([args] if isinstance(args, (str, bytes, os.PathLike)) else args)]
        if shell:
            words = ["bash", "-c", *words]
        elif executable:
            words[0] = os.fsdecode(executable)
        if cwd is not None and not os.path.isdir(cwd):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(cwd))
        Popen.pid += 1
        self.args, self.pid, self.returncode = args, Popen.pid, None
        self._words, self._source = words, stdin
        self._cwd, self._env = os.path.abspath(os.fsdecode(cwd or ".")), dict(os.environ if env is None else env)
        self.text_mode = encoding or errors or text or universal_newlines

        def wrap(stream):
            return io.TextIOWrapper(stream, encoding or "utf-8", errors, write_through=True) if self.text_mode else stream

        self._input = Input()
        self._targets = [Output(self.wait) if target == PIPE else target for target in (stdout, stderr)]
        self.stdin = wrap(self._input) if stdin == PIPE else None
        self.stdout, self.stderr = (wrap(io.BufferedReader(to)) if isinstance(to, Output) else None for to in self._targets)
        waiting.append(self)
        # These two give their timeout only afterwards.
        if stdin != PIPE and sys._getframe(1).f_code not in (subprocess.run.__code__, subprocess.call.__code__):
            self.wait()

    def _read_input(self):
        source = self._source
        if source in (PIPE, DEVNULL):
            self._input.close()
            return self._input.data
        if source is None or source is sys.__stdin__:
            return None
        if isinstance(source, int):
            source = open(source, "rb", closefd=False)
        return getattr(source, "buffer", source).read()

    def _deliver(self, data, target, inherited):
        if isinstance(target, Output):
            target.data = io.BytesIO(data)
        elif data and target != DEVNULL:
            os.write(inherited if target is None else descriptor(target), data)

    def wait(self, timeout=None):
        if self not in waiting:
            return self.returncode
        waiting.remove(self)
        program, *arguments = self._words
        name = "python3" if program == sys.executable else program
        limit = [] if timeout is None else ["timeout", f"{max(timeout, 0.001):f}"]
        command = shlex.join([*limit, name, *arguments]) + (" 2>&1" if self._targets[1] == STDOUT else "")
        self.returncode, output, errors = shell(command, self._cwd, self._env, self._read_input())
        if self.returncode == NOT_FOUND and not which(os.path.join(self._cwd, name) if "/" in name else name):
            error = FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), program)
            error.add_note("Native programs cannot run in the browser, and its shell has no such command.")
            raise error
        self._deliver(output, self._targets[0], 1)
        self._deliver(errors, None if self._targets[1] == STDOUT else self._targets[1], 2)
        if limit and self.returncode == TIMED_OUT:
            self.returncode = -9
            raise subprocess.TimeoutExpired(self.args, timeout, output or None, errors or None)
        return self.returncode

    def poll(self):
        return None if self in waiting and self.stdin and not self.stdin.closed else self.wait()

    def communicate(self, input=None, timeout=None):
        if input and self in waiting:
            self.stdin.write(input)
        self.wait(timeout)
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def send_signal(self, signal):
        if self in waiting:
            waiting.remove(self)
            self.returncode = -signal

    def terminate(self):
        self.send_signal(15)

    def kill(self):
        self.send_signal(9)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.wait()


def system(command):
    return subprocess.call(command, shell=True) << 8


def replace_process(file, args, env=None):
    os._exit(subprocess.call(args, executable=file, env=env))


def finish():
    """Runs the children that nobody waited for."""
    for child in waiting[:]:
        try:
            child.wait()
        except OSError as error:
            print(error, file=sys.stderr)


def install():
    subprocess.Popen, shutil.which, os.system = Popen, which, system
    os.execv = os.execve = os.execvp = os.execvpe = replace_process
