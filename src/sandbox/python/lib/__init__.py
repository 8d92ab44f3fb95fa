"""What makes Pyodide behave as the `python` command."""

from . import bytecode

# First, because it halves the time of all later imports.
bytecode.install()
