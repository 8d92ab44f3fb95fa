"""Loads a package when it is first imported, and adapts some modules as they load."""

import sys
from importlib import invalidate_caches
from importlib.machinery import PathFinder

from . import host

adapters = {}
asked = set()


def after_import(name, adapt):
    if name in sys.modules:
        adapt(sys.modules[name])
    else:
        adapters[name] = adapt


def from_script():
    """Whether the import is a script's own. Libraries try many imports that they can do without."""
    frame = sys._getframe(1)
    while frame:
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("_deeptab", "importlib", "_frozen_importlib", "_frozen_importlib_external"):
            return not frame.f_code.co_filename.startswith("/lib/")
        frame = frame.f_back
    return True


def load(**wanted):
    # zoneinfo has no other data here.
    request = {**wanted, "download": wanted.get("module") == "tzdata" or from_script()}
    key = repr(request)
    if key in asked or not (request["download"] or host.can_run_sync()):
        return False
    found = host.call("packages", request)
    asked.add(key)
    if found:
        invalidate_caches()
    return found


class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = PathFinder.find_spec(name, path, target)
        # A folder that merely has a package's name does not hide it.
        if path is None and (spec is None or spec.loader is None) and name not in sys.stdlib_module_names:
            try:
                if load(module=name):
                    spec = PathFinder.find_spec(name, path, target)
            except OSError as error:
                if spec is None:
                    raise ModuleNotFoundError(f"No module named {name!r}. {error}", name=name) from None
        if spec and name in adapters:
            spec.loader = Adapting(spec.loader, adapters[name])
        return spec

    @staticmethod
    def find_distributions(context):
        """Loads what importlib.metadata is about to look for. The next finder then lists it."""
        try:
            load(name=context.name)
        except OSError:
            pass
        return ()


class Adapting:
    def __init__(self, loader, adapt):
        self.loader, self.adapt = loader, adapt

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        self.adapt(module)


def install():
    sys.meta_path.insert(sys.meta_path.index(PathFinder), Finder)
