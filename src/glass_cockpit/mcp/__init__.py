"""The MCP server, a thin surface over the table of operations."""
