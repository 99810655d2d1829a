"""What is installed into git and into the agents' clients, and the files in which the agents' hooks keep notes.

`install.py` sets up git's hooks. `dialects.py` lists how each client speaks to a hook.
"""
