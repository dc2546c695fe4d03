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

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

Pair = tuple[int, int]
Trail = dict[int, tuple[int, Pair] | None]  # each face reached: from which face, across which pair


@dataclass(frozen=True, slots=True)
class Route:
    """The faces that a new edge runs through, and the pair between each and the next."""

    start: int
    end: int
    faces: list[int]
    hinges: list[Pair]


class Faces:
    """The faces of all pieces of a graph that starts as a tree."""

    def __init__(self, n_vertices: int, tree: Iterable[Pair]) -> None:
        self._numbers = count()
        self._cycle: dict[int, list[int]] = {}
        self._at: list[set[int]] = [set() for _ in range(n_vertices)]
        # [a][b] maps each face along the pair to the face behind it in the same piece.
        # The two faces of a piece that is a cycle are alike, so one serves and maps to itself.
        self._behind: list[dict[int, dict[int, int]]] = [{} for _ in range(n_vertices)]
        self._edges: set[Pair] = set()  # the pairs that are edges, not only stand-ins
        for a, b in tree:
            self._along(a, b)
            self._edges |= {(a, b), (b, a)}

    def route(self, start: int, end: int) -> Route | dict[int, set[int]]:
        """Find room for an edge between two vertices of one block.

        If there is none, return for each of the two every vertex that it has room to reach.
        """
        if end in self._behind[start]:
            return Route(start, end, [], [])
        if len(self._at[start]) > len(self._at[end]):
            start, end = end, start
        if shared := self._at[start] & self._at[end]:
            return Route(start, end, [shared.pop()], [])
        trail = self._search(start, self._at[end])
        if (last := next(reversed(trail))) in self._at[end]:
            return _traced(start, end, last, trail)
        # Either end may be the one that is shut in, and its reach rules out the most.
        return {
            vertex: {other for face in faces for other in self._cycle[face]}
            for vertex, faces in ((start, trail), (end, self._search(end, set())))
        }

    def _search(self, start: int, goals: set[int]) -> Trail:
        """The faces that an edge from ``start`` can enter, nearest first, up to the first goal."""
        queue = list(self._at[start])
        came_from: Trail = dict.fromkeys(queue)
        for face in queue:
            cycle, arrival = self._cycle[face], came_from[face]
            # Turning back at the same pair would cross an edge of the piece just left.
            entrance = self._behind[arrival[1][0]][arrival[1][1]] if arrival else None
            b = cycle[-1]
            for vertex in cycle:
                a, b = b, vertex
                along = self._behind[a][b]
                if along is entrance:
                    continue
                for other in along:
                    if other not in came_from and other != along[face]:
                        came_from[other] = face, (a, b)
                        if other in goals:
                            return came_from
                        queue.append(other)
        return came_from

    def add_edge(self, corners: list[int], routes: list[Route]) -> None:
        """Link the first corner to the last. ``routes`` joins each to the next, one a block."""
        for route in routes:
            if route.faces:
                self._split(self._fuse(route), route.start, route.end)
        if len(routes) > 1:  # the blocks become one, strung on a new cycle
            face = self._new_face(corners)
            for a, b in _around(corners):
                self._along(a, b)[face] = face
        self._edges |= {(corners[0], corners[-1]), (corners[-1], corners[0])}

    def _fuse(self, route: Route) -> int:
        """Make one piece of those on a route, and return its face that holds both ends."""
        if not route.hinges:
            return route.faces[0]
        gates = pairwise([(route.start,), *route.hinges, (route.end,)])
        front, *rest = [
            self._stiffen(face, {*way_in, *way_out})
            for face, (way_in, way_out) in zip(route.faces, gates, strict=True)
        ]
        for face, (a, b) in zip(rest, route.hinges, strict=True):
            along = self._behind[a][b]
            back, other_back = along.pop(front), along.pop(face)
            del along[back], along[other_back]
            front = self._glue(front, face, a, b)
            if along or (a, b) in self._edges:  # what else hangs here goes round the back
                along[back], along[other_back] = other_back, back
            else:
                self._glue(back, other_back, a, b)
                del self._behind[a][b], self._behind[b][a]
        return front

    def _stiffen(self, face: int, corners: set[int]) -> int:
        """If the face's piece is a cycle, cut it down to the corners and give it two faces."""
        cycle = self._cycle[face]
        if self._behind[cycle[0]][cycle[1]][face] != face:
            return face
        for a, b in _around([vertex for vertex in cycle if vertex in corners]):
            if b not in self._behind[a]:
                face = self._split(face, a, b)
        back = self._new_face(self._cycle[face])
        for a, b in _around(self._cycle[face]):
            self._behind[a][b].update({face: back, back: face})
        return face

    def _split(self, face: int, a: int, b: int) -> int:
        """Draw a chord across a face, and return the half that runs on from b to a."""
        cycle = _starting_at(self._remove(face), a)
        is_cycle = self._behind[a][cycle[1]][face] == face
        middle = cycle.index(b)
        arcs = cycle[: middle + 1], [*cycle[middle:], a]
        first, second = self._new_face(arcs[0]), self._new_face(arcs[1])
        self._hand_over(arcs[0], face, first)
        self._hand_over(arcs[1], face, second)
        self._along(a, b).update(
            {first: first, second: second} if is_cycle else {first: second, second: first}
        )
        return second

    def _glue(self, first: int, second: int, a: int, b: int) -> int:
        """Make one face of two by rubbing out the pair that they share."""
        there = _long_way(self._remove(first), a, b)
        back = _long_way(self._remove(second), b, a)
        face = self._new_face(there + back[1:-1])
        self._hand_over(there, first, face)
        self._hand_over(back, second, face)
        return face

    def _hand_over(self, arc: list[int], old: int, new: int) -> None:
        for a, b in pairwise(arc):
            along = self._behind[a][b]
            behind = along.pop(old)
            if behind == old:
                along[new] = new
            else:
                along[new], along[behind] = behind, new

    def _along(self, a: int, b: int) -> dict[int, int]:
        along = self._behind[b][a] = self._behind[a].setdefault(b, {})
        return along

    def _new_face(self, cycle: list[int]) -> int:
        face = next(self._numbers)
        self._cycle[face] = cycle
        for vertex in cycle:
            self._at[vertex].add(face)
        return face

    def _remove(self, face: int) -> list[int]:
        cycle = self._cycle.pop(face)
        for vertex in cycle:
            self._at[vertex].remove(face)
        return cycle


def _traced(start: int, end: int, face: int, came_from: Trail) -> Route:
    faces, hinges = [face], []
    while step := came_from[faces[-1]]:
        faces.append(step[0])
        hinges.append(step[1])
    return Route(end, start, faces, hinges)


def _around(cycle: list[int]) -> Iterator[Pair]:
    return pairwise([*cycle, cycle[0]])


def _starting_at(cycle: list[int], vertex: int) -> list[int]:
    place = cycle.index(vertex)
    return cycle[place:] + cycle[:place]


def _long_way(cycle: list[int], a: int, b: int) -> list[int]:
    """The whole cycle as a path from a to its neighbour b."""
    cycle = _starting_at(cycle, a)
    return cycle if cycle[-1] == b else [a, *cycle[:0:-1]]
