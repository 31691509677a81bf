"""`python -m glass_cockpit`, the same as the `cockpit` command."""

from glass_cockpit.cli.main import main

main()
