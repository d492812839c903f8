"""The command line. Results go to stdout, messages to stderr. The status is 1 for bad input and 2 for bad usage."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

from toolrows.cli import arguments
from toolrows.errors import Error, UsageError


def main() -> NoReturn:
    options = arguments.parse(sys.argv[1:])
    # A session is a great many small objects that live to the end, so looking for cycles among them is wasted.
    gc.set_threshold(2_000_000, 10, 10)
    from toolrows.cli import output

    try:
        module, _, name = options.run.partition(".")
        getattr(import_module(f"toolrows.cli.{module}"), name)(options)
        sys.stdout.flush()
        status = 0
    except Error as error:
        output.tell(str(error))
        status = 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:  # the reader has all that it wants, as with `| head`
        status = 0
    except KeyboardInterrupt:
        status = 130
    sys.stderr.flush()
    os._exit(status)  # freeing those objects one by one would take a tenth of the run
