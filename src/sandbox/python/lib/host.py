"""Calls out of the interpreter, to the services in guest/python/index.ts."""

import json
import sys

from pyodide.ffi import can_run_sync, run_sync, to_js

serve = None


def call(service, request, data=b""):
    """Waits for a service's answer. A refusal is an OSError whose message is fit to print."""
    if not can_run_sync():
        raise OSError("This browser lacks WebAssembly JSPI, which Python needs for packages, subprocesses and HTTP.")
    answer = run_sync(serve(service, json.dumps(request), to_js(data))).to_py()
    if "error" in answer:
        raise OSError(answer["error"])
    return answer["value"]


def flush_streams():
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            stream.flush()
        except (AttributeError, ValueError, BrokenPipeError):
            pass
