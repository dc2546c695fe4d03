"""All the ways to draw a growing planar graph, held at once.

A graph that stays connected without any one vertex (a *block*) can still be cut at *pairs* of
vertices. Cutting at all of them, and giving each side a stand-in edge for the other, leaves
*pieces* of two kinds: cycles, and rigid (3-connected) graphs, which have one drawing up to a
mirror image. These are the block's triconnected components. The drawings of the block differ only
in how the pieces are flipped and ordered around the pairs where they meet.

So a new edge fits exactly when a chain of faces leads from one end to the other, each in another
piece than the last and hinged to it at a pair. Adding the edge fuses those pieces into one rigid
piece. A face is kept as a cycle of vertices whose direction means nothing, so a flip is free.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

Pair = tuple[int, int]
Trail = dict[int, tuple[int, Pair] | None]  # each face reached: from which face, across which pair


@dataclass(slots=True)
class Route:
    """The faces that a new edge runs through, and the pair between each and the next."""

    start: int
    end: int
    faces: list[int]
    hinges: list[Pair]


class Faces:
    """The faces of all pieces of a graph that starts as a tree."""

    def __init__(self, n_vertices: int, tree: Iterable[Pair]) -> None:
        self._cycle: list[list[int]] = []  # by face
        self._at: list[set[int]] = [set() for _ in range(n_vertices)]
        # [a][b] maps each face along the pair to the face behind it in the same piece.
        # The two faces of a piece that is a cycle are alike, so one serves and maps to itself.
        self._behind: list[dict[int, dict[int, int]]] = [{} for _ in range(n_vertices)]
        self._edges: set[Pair] = set()  # the pairs that are edges, not only stand-ins
        for a, b in tree:
            self._along(a, b)
            self._edges.add((a, b))

    def route(self, start: int, end: int) -> Route | dict[int, set[int]]:
        """Find room for an edge between two vertices of one block.

        If there is none, return for one or both of the two every vertex that it has room to reach.
        """
        if end in self._behind[start]:
            return Route(start, end, [], [])
        if shared := self._at[start] & self._at[end]:
            return Route(start, end, [shared.pop()], [])
        if len(self._at[start]) > len(self._at[end]):
            start, end = end, start
        goals = self._at[end]
        trail = self._search(start, goals)
        if (last := next(reversed(trail))) in goals:
            return _traced(start, end, last, trail)
        reach = {start: self._vertices(trail)}
        if len(trail) > len(goals):  # the other end may be the one that is shut in
            reach[end] = self._vertices(self._search(end, set()))
        return reach

    def _vertices(self, faces: Iterable[int]) -> set[int]:
        return set().union(*map(self._cycle.__getitem__, faces))

    def _search(self, start: int, goals: set[int]) -> Trail:
        """The faces that an edge from ``start`` can enter, nearest first, up to the first goal."""
        queue = list(self._at[start])
        came_from: Trail = dict.fromkeys(queue)
        behind = self._behind
        for face in queue:
            cycle, arrival = self._cycle[face], came_from[face]
            # Turning back at the same pair would cross an edge of the piece just left.
            entrance = behind[arrival[1][0]][arrival[1][1]] if arrival else None
            a = cycle[-1]
            for b in cycle:
                along = behind[a][b]
                # Most pairs have only the two faces of one rigid piece, and lead nowhere.
                if (len(along) > 2 or along[face] == face) and along is not entrance:
                    for other in along:
                        if other not in came_from and other != along[face]:
                            came_from[other] = face, (a, b)
                            if other in goals:
                                return came_from
                            queue.append(other)
                a = b
        return came_from

    def add_edge(self, corners: list[int], routes: list[Route]) -> None:
        """Link the first corner to the last. ``routes`` joins each to the next, one a block."""
        for route in routes:
            if route.hinges:
                self._fuse(route)
            if route.faces:
                self._split(route.faces[0], route.start, route.end)
        if len(routes) > 1:  # the blocks become one, strung on a new cycle
            self._new_face(corners)
        self._edges.add((corners[0], corners[-1]))

    def _fuse(self, route: Route) -> None:
        """Make one piece of those on a route. Its first face then holds both ends."""
        gates = [(route.start,), *route.hinges, (route.end,)]
        for step, face in enumerate(route.faces):
            self._stiffen(face, gates[step] + gates[step + 1])
        front = route.faces[0]
        for step, (a, b) in enumerate(route.hinges, 1):
            face = route.faces[step]
            along = self._behind[a][b]
            back, other_back = along.pop(front), along.pop(face)
            del along[back], along[other_back]
            self._glue(front, face, a, b)
            if along or (a, b) in self._edges or (b, a) in self._edges:
                # What else hangs here goes round the back.
                along[back], along[other_back] = other_back, back
            else:
                self._glue(back, other_back, a, b)
                del self._behind[a][b], self._behind[b][a]

    def _stiffen(self, face: int, corners: tuple[int, ...]) -> None:
        """If the face's piece is a cycle, cut it down to the corners and give it two faces."""
        cycle = self._cycle[face]
        if self._behind[cycle[0]][cycle[1]][face] != face:
            return
        if len(cycle) > 3:
            kept = [vertex for vertex in cycle if vertex in corners]
            for a, b in pairwise([*kept, kept[0]]):
                if b not in self._behind[a]:
                    self._split(face, a, b)
        self._new_face(self._cycle[face], face)

    def _split(self, face: int, a: int, b: int) -> None:
        """Draw a chord across a face. The half that runs on from b to a keeps its number."""
        cycle = _starting_at(self._cycle[face], a)
        middle, half = cycle.index(b), len(self._cycle)
        is_cycle = self._behind[a][cycle[1]][face] == face
        self._cycle.append(cycle[: middle + 1])
        self._cycle[face] = [*cycle[middle:], a]
        self._hand_over(self._cycle[half], face, half)
        self._at[a].add(half)
        self._at[b].add(half)
        along = self._along(a, b)
        along[half], along[face] = (half, face) if is_cycle else (face, half)

    def _glue(self, face: int, other: int, a: int, b: int) -> None:
        """Make another face part of this one, by rubbing out the pair that they share."""
        back = _long_way(self._cycle[other], b, a)
        self._cycle[face] = _long_way(self._cycle[face], a, b) + back[1:-1]
        self._hand_over(back, other, face)
        self._at[a].remove(other)
        self._at[b].remove(other)

    def _hand_over(self, arc: list[int], old: int, new: int) -> None:
        """Give a path's edges, and the vertices between its ends, to another face."""
        for a, b in pairwise(arc):
            along = self._behind[a][b]
            behind = along.pop(old)
            if behind == old:
                along[new] = new
            else:
                along[new], along[behind] = behind, new
        for vertex in arc[1:-1]:
            faces = self._at[vertex]
            faces.remove(old)
            faces.add(new)

    def _along(self, a: int, b: int) -> dict[int, int]:
        along = self._behind[b][a] = self._behind[a].setdefault(b, {})
        return along

    def _new_face(self, cycle: list[int], front: int | None = None) -> None:
        """A piece that is a cycle or, behind ``front``, the second face of one."""
        face, b = len(self._cycle), cycle[-1]
        front = face if front is None else front
        self._cycle.append(cycle)
        for vertex in cycle:
            a, b = b, vertex
            self._at[vertex].add(face)
            along = self._behind[a].get(b) or self._along(a, b)
            along[face], along[front] = front, face


def _traced(start: int, end: int, face: int, came_from: Trail) -> Route:
    faces, hinges = [face], []
    while step := came_from[faces[-1]]:
        faces.append(step[0])
        hinges.append(step[1])
    return Route(end, start, faces, hinges)


def _starting_at(cycle: list[int], vertex: int) -> list[int]:
    place = cycle.index(vertex)
    return cycle[place:] + cycle[:place]


def _long_way(cycle: list[int], a: int, b: int) -> list[int]:
    """The whole cycle as a path from a to its neighbour b."""
    cycle = _starting_at(cycle, a)
    return cycle if cycle[-1] == b else [a, *cycle[:0:-1]]
