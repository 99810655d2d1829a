"""Asking a language server about TypeScript, Go or Rust, without letting it run the project's code.

Start with `server_engine.py`. `dialects.py` lists what differs between the servers.
"""
