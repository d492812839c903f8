"""Runs a framework's coroutines from a test."""

import asyncio
from concurrent.futures import ThreadPoolExecutor


def finished(coroutine):
    """Playwright keeps a loop running in the main thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result(timeout=120)


def collected(events):
    async def collect():
        return [event async for event in events()]

    return finished(collect())


def lines(session):
    return [(row.title, row.outcome, row.output) for row in session.rows]
