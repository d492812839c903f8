"""Jobs for workers. A spawned worker finds a job by importing its module, which it cannot do with a test's."""

import os
import time
from functools import partial


def wait_for(mark):
    """Until a worker has begun the job that is `marked` so."""
    while not mark.exists():
        time.sleep(0.01)


def marked(mark, job):
    mark.touch()
    return job()


def in_a_worker(parent, mishap):
    if os.getpid() != parent:
        mishap()
    return "done"


class MarksItsSending:
    """A job that gives its process's id, and leaves a mark as it is pickled."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        self.mark.touch()
        return partial, (os.getpid,)
