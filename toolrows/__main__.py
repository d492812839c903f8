"""`python -m toolrows`."""

from toolrows.cli import main

if __name__ == "__main__":
    main()
