"""Lets one test drive either SDK, and notes which methods have been called."""

import asyncio
import inspect
import threading
import time

import e2b

PATIENCE = 60
LOOP = asyncio.new_event_loop()
threading.Thread(target=LOOP.run_forever, daemon=True).start()

# Each class that a test has met, with the names that were used on it.
USED = {}


def finish(awaitable):
    async def wait():
        return await awaitable

    return asyncio.run_coroutine_threadsafe(wait(), LOOP).result(PATIENCE)


class Driven:
    """An SDK's object, whose coroutines have run to their end by the time a call returns."""

    def __init__(self, target):
        self.target = target

    def __getattr__(self, name):
        owner = self.target if inspect.isclass(self.target) else type(self.target)
        USED.setdefault(owner, set()).add(name)
        found = getattr(self.target, name)
        if not callable(found):
            return driven(found)

        async def call_on_the_loop(*args, **options):
            result = found(*args, **options)
            return await result if inspect.isawaitable(result) else result

        if "_async" in owner.__module__:
            return lambda *args, **options: driven(finish(call_on_the_loop(*args, **options)))
        return lambda *args, **options: driven(found(*args, **options))


def driven(value):
    if isinstance(value, list):
        return [driven(item) for item in value]
    is_sdks = type(value).__module__.startswith(("e2b.sandbox_sync", "e2b.sandbox_async"))
    return Driven(value) if is_sdks else value


def is_async(sandbox):
    return sandbox.target is e2b.AsyncSandbox or isinstance(sandbox.target, e2b.AsyncSandbox)


def unused(owner):
    methods = inspect.getmembers(owner, callable)
    return {name for name, _ in methods if not name.startswith("_")} - USED[owner]


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
