"""The MCP server, through which an agent's client calls the tools.

It only translates the protocol. Start with `stdio.py`.
"""
