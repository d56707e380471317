#!/usr/bin/env python
"""The `sortiment` command, for use in a checkout."""

from sortiment.cli.main import main

if __name__ == "__main__":
    main()
