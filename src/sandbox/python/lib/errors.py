"""Makes errors read as they do on Linux, and says when the browser is the cause."""

import errno
import gc
import os
import sys

OURS = (os.path.dirname(__file__), "/lib/python314.zip/pyodide/", "blob:")

# Emscripten numbers them otherwise.
LINUX_NUMBERS = {
    getattr(errno, name): number
    for name, number in dict(
        EPERM=1, ENOENT=2, EIO=5, EBADF=9, EACCES=13, EBUSY=16, EEXIST=17, EXDEV=18, ENOTDIR=20, EISDIR=21, EINVAL=22,
        EFBIG=27, ENOSPC=28, ESPIPE=29, EROFS=30, ENOTEMPTY=39, ENETUNREACH=101,
    ).items()
}


def hide_our_frames(error, seen):
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    hidden = (*OURS, "<frozen importlib") if isinstance(error, ImportError) else OURS
    entries, entry = [], error.__traceback__
    while entry:
        if not entry.tb_frame.f_code.co_filename.startswith(hidden):
            entries.append(entry)
        entry = entry.tb_next
    following = None
    for entry in reversed(entries):
        entry.tb_next, following = following, entry
    BaseException.with_traceback(error, following)
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for other in (error.__cause__, error.__context__, *grouped):
        hide_our_frames(other, seen)


def explain(error):
    if type(error) is ModuleNotFoundError and str(error) == f"No module named {error.name!r}":
        if error.name in sys.stdlib_module_names:
            error.add_note("This part of the standard library cannot run in the browser.")
        elif "." not in error.name:
            error.add_note("If it belongs to a package, `pip install` that first.")
    elif type(error) is RuntimeError and "can't start new thread" in str(error):
        error.add_note("Threads cannot run in the browser. The pools of concurrent.futures and multiprocessing work.")
    elif type(error) is OSError and error.errno == errno.ENOSYS:
        error.add_note("This system call cannot run in the browser. To start another program, use subprocess.")
    elif isinstance(error, MemoryError):
        error.add_note("Python has at most 1 GB of memory in the browser.")


def install():
    describe = OSError.__str__

    def __str__(self):
        text, number = describe(self), self.errno
        # A script that gives a number of its own means that number.
        if type(number) is int and number in LINUX_NUMBERS and self.strerror == os.strerror(number):
            return text.replace(f"[Errno {number}]", f"[Errno {LINUX_NUMBERS[number]}]", 1)
        return text

    # guest/python/boot.ts has made the type writable. A built-in type keeps its dictionary where an assignment does not
    # reach, yet only an assignment updates its slots and those of its subclasses.
    gc.get_referents(vars(OSError))[0]["__str__"] = __str__
    OSError.__str__ = __str__
