"""`python -m lpdg_viz` is the `lpdg` command."""

from lpdg_viz.cli import main

raise SystemExit(main())
