"""The `python` command. This module is imported before the snapshot is made, and `main` runs once after it."""

import atexit
import builtins
import gc
import getopt
import importlib
import io
import json
import linecache
import logging
import os
import pkgutil
import random
import runpy
import sys
import textwrap
import time
import types
import warnings
from importlib.machinery import BuiltinImporter, SourceFileLoader

from . import bytecode, errors, host, imports, network, pools, processes

# The standard library comes as source. What most scripts import is compiled once, here.
PRELOADED = """argparse base64 csv dataclasses datetime decimal encodings.ascii encodings.latin_1 encodings.utf_8_sig glob
gettext hashlib locale pathlib shutil string tempfile textwrap typing urllib.parse uuid _colorize _strptime""".split()

# CPython has these loaded before a script starts, so no file beside the script can take their place.
ESSENTIAL = {"__main__", "abc", "codecs", "encodings", "genericpath", "io", "os", "posixpath", "site", "stat", "zipimport"}

USAGE = "usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ..."
print_exception = sys.__excepthook__


def main(invocation, serve):
    """Runs a command line and returns its exit code."""
    host.serve = serve
    invocation = json.loads(invocation)
    code = guarded(start, **invocation)
    processes.finish()
    atexit._run_exitfuncs()
    host.flush_streams()
    if (imported := bytecode.sources()) and host.can_run_sync():
        host.call("imported", imported)
    return code


def guarded(function, **arguments):
    try:
        function(**arguments)
        return 0
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return (stop.code or 0) & 255
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:
        errors.hide_our_frames(error, set())
        errors.explain(error)
        sys.last_exc = error
        try:
            sys.excepthook(type(error), error, error.__traceback__)
        except SystemExit as stop:
            return guarded(lambda: sys.exit(stop.code))
        except BaseException:
            print_exception(type(error), error, error.__traceback__)
        return 130 if isinstance(error, KeyboardInterrupt) else 1


def refuse(message):
    print(message, file=sys.stderr)
    sys.exit(2)


def parse(arguments):
    """The options, and what follows them. `-c` and `-m` end the options."""
    for end in range(len(arguments) + 1):
        try:
            options, rest = getopt.getopt(arguments[:end], "bBc:dEhiIm:OPqRsSuvVW:xX:", ["help", "version"])
        except getopt.GetoptError as error:
            if "requires argument" in error.msg and end < len(arguments):
                continue
            refuse(f"python3: {error.msg}\n{USAGE}")
        if rest or end == len(arguments) or (options and options[-1][0] in ("-c", "-m")):
            return options, rest + arguments[end:]


def open_streams(unbuffered):
    """Output is sent line by line, so that it shows as it comes and outlives a script that is stopped."""
    sys.stdin = sys.__stdin__ = open(0, encoding="utf-8", errors="surrogateescape", newline="\n", closefd=False)
    sys.stdin.buffer.raw.name = "<stdin>"
    for descriptor, name, errors in ((1, "stdout", "surrogateescape"), (2, "stderr", "backslashreplace")):
        raw = io.FileIO(descriptor, "w", closefd=False)
        raw.name = f"<{name}>"
        buffer = raw if unbuffered else io.BufferedWriter(raw)
        stream = io.TextIOWrapper(buffer, "utf-8", errors, line_buffering=True, write_through=unbuffered)
        stream.mode = "w"
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def enter(cwd, env):
    """Replaces what the snapshot holds of another time and place."""
    libraries = os.environ["LD_LIBRARY_PATH"]
    os.environ.clear()
    os.environ.update(env)
    os.putenv("LD_LIBRARY_PATH", libraries)
    os.chdir(cwd)
    random.seed()
    logging._startTime = time.time_ns()
    sys.path_importer_cache.clear()
    sys.executable = sys._base_executable = "/usr/bin/python3"
    sys.excepthook = print_exception


def search_first(folders):
    """Puts folders at the front of the path, and lets their modules take the place of those that were preloaded."""
    sys.path[:] = folders + [entry for entry in sys.path if entry]
    for folder in filter(os.path.isdir, (folder or "." for folder in folders)):
        for name in SHADOWABLE:
            if os.access(f"{folder}/{name}.py", os.F_OK) or os.access(f"{folder}/{name}/__init__.py", os.F_OK):
                for loaded in [loaded for loaded in sys.modules if loaded.partition(".")[0] == name]:
                    del sys.modules[loaded]


def start(argv, cwd, env):
    open_streams(False)
    listed, rest = parse(argv[1:])
    options = dict(listed)
    if "-u" in options or env.get("PYTHONUNBUFFERED"):
        open_streams(True)
    if options.keys() & {"-h", "--help"}:
        return print(USAGE)
    if options.keys() & {"-V", "--version"}:
        return print("Python", sys.version.split()[0])
    enter(cwd, env)
    sys.orig_argv = argv
    settings = {} if options.keys() & {"-E", "-I"} else env
    filters = settings.get("PYTHONWARNINGS", "").split(",") + [value for name, value in listed if name == "-W"]
    sys.warnoptions[:] = filter(None, filters)
    warnings._processoptions(sys.warnoptions)

    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__builtins__, module.__loader__ = builtins, BuiltinImporter
    optimize = min(2, sum(name == "-O" for name, _ in listed))

    def begin(arguments, folder):
        sys.argv = arguments
        extra = [os.path.abspath(entry) for entry in settings.get("PYTHONPATH", "").split(":") if entry]
        search_first(extra if options.keys() & {"-I", "-P"} else [folder, *extra])

    def build(source, name):
        return compile(source, name, "exec", dont_inherit=True, optimize=optimize)

    if "-m" in options:
        begin(["-m", *rest], cwd)
        return runpy._run_module_as_main(options["-m"])
    if "-c" in options:
        begin(["-c", *rest], "")
        source = textwrap.dedent(options["-c"])
        code = build(source, "<string>")
        linecache._register_code(code, source, "<string>")
    elif not rest or rest[0] == "-":
        begin(rest or [""], "")
        module.__file__, module.__cached__ = "<stdin>", None
        code = build(sys.stdin.buffer.read(), "<stdin>")
    else:
        path = os.path.join(cwd, rest[0])
        if os.path.exists(path) and pkgutil.get_importer(path):
            begin(rest, path)
            return runpy._run_module_as_main("__main__", alter_argv=False)
        try:
            with open(path, "rb") as file:
                source = file.read()
        except OSError as error:
            refuse(f"python3: can't open file {path!r}: {OSError(error.errno, error.strerror)}")
        begin(rest, os.path.dirname(os.path.realpath(path)))
        module.__file__, module.__cached__, module.__loader__ = path, None, SourceFileLoader("__main__", path)
        code = build(source, path)
    exec(code, module.__dict__)


for name in PRELOADED:
    importlib.import_module(name)
for part in (errors, imports, network, pools, processes):
    part.install()
SHADOWABLE = {name for name in sys.modules if "." not in name and name[0] != "_"} - ESSENTIAL - {*sys.builtin_module_names}
bytecode.preloaded.update(bytecode.sources())
gc.collect()
gc.freeze()
