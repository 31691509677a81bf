"""Numbers in Markdown and LaTeX, held to the claims that they cite."""
