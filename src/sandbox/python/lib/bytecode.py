"""Bytecode for the standard library and packages. It is made by a guest that runs no script, and so can be trusted."""

import io
import marshal
import sys
import zipimport
from importlib import _bootstrap_external, util

STDLIB = "/lib/python314.zip/"
STDLIB_BYTECODE = "/lib/python3.14/"
HEADER = 16

preloaded = set()


def make(source, path):
    source = source.to_bytes()
    code = compile(source, path, "exec", dont_inherit=True)
    return _bootstrap_external._code_to_hash_pyc(code, util.source_hash(source), True)


def sources():
    """The files beneath /lib that this run has imported."""
    modules = [module for module in [*sys.modules.values()] if issubclass(type(module), type(sys))]
    paths = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules)
    return [path for path in paths if isinstance(path, str) and path.startswith("/lib/") and path not in preloaded]


def install():
    importer = zipimport.zipimporter
    compile_code, compile_for_name = importer.get_code, importer.get_filename

    def get_filename(self, name):
        """zipimport would compile a module just to learn this."""
        if self.archive + "/" != STDLIB:
            return compile_for_name(self, name)
        return f"{STDLIB}{self.prefix}{name.rpartition('.')[2]}{'/__init__' if self.is_package(name) else ''}.py"

    def get_code(self, name):
        if self.archive + "/" == STDLIB:
            folder, _, file = get_filename(self, name).replace(STDLIB, STDLIB_BYTECODE).rpartition("/")
            try:
                with io.open_code(f"{folder}/__pycache__/{file[:-3]}.cpython-314.pyc") as kept:
                    return marshal.loads(kept.read()[HEADER:])
            except FileNotFoundError:
                pass
        return compile_code(self, name)

    importer.get_code, importer.get_filename = get_code, get_filename
