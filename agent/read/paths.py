"""The ways from one table to another."""

from collections import defaultdict

from agent.sources.catalog import Catalog, Join

Path = tuple[Join, ...]  # each step goes from a child to its parent, so a path never multiplies rows
MAX_HOPS = 3


class Paths:
    def __init__(self, catalog: Catalog) -> None:
        self.tables = catalog.tables
        self.parents: dict[str, list[Join]] = defaultdict(list)
        self.children: dict[str, list[Join]] = defaultdict(list)
        for join in catalog.joins:
            key = catalog.tables[join.parent].column(join.parent_columns[0])
            if key and key.repeats and len(join.parent_columns) == 1:
                continue  # SQLite lets a key refer to a column that is not unique
            self.parents[join.child].append(join)
            self.children[join.parent].append(join)
        self._upward: dict[str, dict[str, list[Path]]] = {}
        self._routes: dict[str, dict[str, tuple[str, ...]]] = {}

    def upward(self, start: str) -> dict[str, list[Path]]:
        """Every table that a row of `start` refers to, with all the shortest paths to it."""
        if start not in self._upward:
            found: dict[str, list[Path]] = {start: [()]}
            frontier = dict(found)
            for _ in range(MAX_HOPS):
                reached: dict[str, list[Path]] = defaultdict(list)
                for table, paths in frontier.items():
                    for join in self.parents[table]:
                        if join.parent not in found:
                            reached[join.parent] += [(*path, join) for path in paths]
                found |= reached
                frontier = reached
            self._upward[start] = found
        return self._upward[start]

    def neighbours(self, table: str) -> list[str]:
        return [join.parent for join in self.parents[table]] + [join.child for join in self.children[table]]

    def route(self, start: str, end: str) -> tuple[str, ...] | None:
        """The tables after `start` on one shortest way to `end`, up or down."""
        return self.routes(start).get(end)

    def routes(self, start: str) -> dict[str, tuple[str, ...]]:
        """The route to every table that has one."""
        if start not in self._routes:
            found: dict[str, tuple[str, ...]] = {start: ()}
            queue = [start]
            for table in queue:
                for neighbour in self.neighbours(table) if len(found[table]) < MAX_HOPS else ():
                    if neighbour not in found:
                        found[neighbour] = (*found[table], neighbour)
                        queue.append(neighbour)
            self._routes[start] = found
        return self._routes[start]

    def reference(self, table: str, column: str) -> Join | None:
        """The join that this column alone makes."""
        return next((join for join in self.parents[table] if join.child_columns == (column,)), None)
