"""`cockpit mcp`. The SDK takes a second to import, so it stays out of this file, which help reads."""

import gc

from glass_cockpit.operations.definition import Reply
from glass_cockpit.project.view import Project
lazy from glass_cockpit.mcp.server import serve


def mcp(project: Project) -> Reply:
    """Serve the tools to an agent over MCP, on stdin and stdout.

    Each call acts under the client's own name. Outside a project it starts too, and says how to set one up.
    """
    gc.enable()
    serve(project.checkout.root)
    return Reply({})
