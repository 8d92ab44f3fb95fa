"""There is one thread and one process, so a pool does its tasks one after another."""

import concurrent.futures as futures

from .imports import after_import


class Executor(futures.Executor):
    def __init__(self, max_workers=None, _context_or_prefix=None, initializer=None, initargs=(), **options):
        self._max_workers = max_workers or 1
        if initializer:
            initializer(*initargs)

    def submit(self, function, /, *arguments, **options):
        future = futures.Future()
        try:
            future.set_result(function(*arguments, **options))
        except Exception as error:
            future.set_exception(error)
        return future


class Result:
    def __init__(self, future):
        self.get = future.result
        self.wait = lambda timeout=None: None
        self.ready = future.done
        self.successful = lambda: not future.exception()


class Pool:
    def __init__(self, processes=None, initializer=None, initargs=(), *rest, **options):
        self._executor = Executor(processes, None, initializer, initargs)

    def apply(self, func, args=(), kwds={}):
        return func(*args, **kwds)

    def map(self, func, iterable, chunksize=None):
        return [func(item) for item in iterable]

    def starmap(self, func, iterable, chunksize=None):
        return [func(*item) for item in iterable]

    def imap(self, func, iterable, chunksize=1):
        return map(func, iterable)

    def apply_async(self, func, args=(), kwds={}, callback=None, error_callback=None):
        future = self._executor.submit(func, *args, **kwds)
        if notify := error_callback if future.exception() else callback:
            notify(future.exception() or future.result())
        return Result(future)

    def map_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        return self.apply_async(self.map, (func, iterable), {}, callback, error_callback)

    def starmap_async(self, func, iterable, chunksize=None, callback=None, error_callback=None):
        return self.apply_async(self.starmap, (func, iterable), {}, callback, error_callback)

    def __enter__(self):
        return self

    def close(self, *error):
        pass

    imap_unordered = imap
    __exit__ = join = terminate = close


def install():
    futures.ThreadPoolExecutor = futures.ProcessPoolExecutor = Executor
    after_import("multiprocessing.pool", lambda module: vars(module).update(Pool=Pool, ThreadPool=Pool))
