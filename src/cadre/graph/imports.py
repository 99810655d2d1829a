"""Walking the import graph."""

from collections.abc import Collection

from cadre.store.view import View

Edge = tuple[str, str]
"""(importer, imported)"""


def importers(view: View, paths: Collection[str], most_hops: int) -> dict[str, int]:
    """The files that import `paths`, directly or through others, each with its fewest hops. The nearest are first."""
    hops = dict.fromkeys(paths, 0)
    frontier = list(paths)
    for hop in range(1, most_hops + 1):
        frontier = list(dict.fromkeys(path for path, _ in view.edges_to(frontier) if path not in hops))
        if not frontier:
            break
        hops |= dict.fromkeys(frontier, hop)
    return {path: hop for path, hop in hops.items() if hop}


def route(view: View, start: str, goal: str, one_way: bool = False) -> list[Edge] | None:
    """The imports that lead from `start` to `goal`, in that order; None if nothing joins them.

    A chain along the imports wins over one against them, and that over one that changes direction.
    """
    for along, against in ((True, False), (False, True), (True, True))[: 2 if one_way else 3]:
        if (chain := _shortest(view, start, goal, along, against)) is not None:
            return chain
    return None


def _shortest(view: View, start: str, goal: str, along: bool, against: bool) -> list[Edge] | None:
    routes: dict[str, list[Edge]] = {start: []}
    frontier = [start]
    while frontier and goal not in routes:
        steps = [(edge[0], edge[1], edge) for edge in view.edges_from(frontier)] if along else []
        steps += [(edge[1], edge[0], edge) for edge in view.edges_to(frontier)] if against else []
        frontier = []
        for known, reached, edge in steps:
            if reached not in routes:
                routes[reached] = [*routes[known], edge]
                frontier.append(reached)
    return routes.get(goal)
