"""What a user can do, with one package for each ability. A feature takes a `Workspace` and returns a `Reply`.

`briefing` and `review` are the two main ones.
"""
