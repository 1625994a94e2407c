"""Edits to arcs, within one time step and from the previous one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from numpy.typing import ArrayLike

from bncore.errors import BncoreError
from bncore.model import families
from bncore.model.base import name_taken, permutation
from bncore.model.edits.numbers import NumberEdits
from bncore.model.node import previous


class ArcEdits(NumberEdits):
    def add_arc(self, parent: str, child: str) -> Self:
        """Add an arc. No belief changes: rows are repeated for each state, or the weight is 0."""
        node, count = self.node(child), len(self.node(parent).states)
        if parent in node.parents:
            raise BncoreError(f'There is already an arc from "{parent}" to "{child}".')
        self._with(replace(node, parents=(*node.parents, parent))).topological_order()
        return self._with(
            self._checked(families.at_all_steps(families.with_parent, node, parent, count))
        )

    def remove_arc(self, parent: str, child: str, weights: ArrayLike | None = None) -> Self:
        """Remove an arc, averaging the child's rows with `weights` over the parent's states.

        For a continuous parent, `weights` are its mean and standard deviation; by default 0.
        """
        node = self.confirm_arc(parent, child).node(child)
        return self._with(
            self._checked(families.at_all_steps(families.without_parent, node, parent, weights))
        )

    def confirm_arc(self, parent: str, child: str) -> Self:
        """Vouch for the direction of an arc."""
        node = self.node(child)
        if parent not in node.parents:
            raise BncoreError(f'There is no arc from "{parent}" to "{child}".')
        unconfirmed = tuple(each for each in node.unconfirmed if each != parent)
        return self._with(replace(node, unconfirmed=unconfirmed))

    def reverse_arc(self, parent: str, child: str) -> Self:
        """Turn an arc round by Bayes' rule, keeping the joint distribution (Shachter 1986).

        Each of the two nodes gains the other's parents.
        """
        cause, effect = self.node(parent), self.confirm_arc(parent, child).node(child)
        # Only this arc can close a cycle; the message should not name arcs that are yet to come.
        others = tuple(name for name in effect.parents if name != parent)
        self._with(
            replace(cause, parents=(*cause.parents, child)), replace(effect, parents=others)
        ).topological_order()
        sizes = {name: len(node.states) for name, node in self._nodes.items()}
        return self._with(*map(self._checked, families.reversed_pair(cause, effect, sizes)))

    def equivalent(self, arcs: Iterable[tuple[str, str]]) -> Self:
        """The same joint distribution on a Markov equivalent graph.

        Some arc that differs can always be turned without adding another (Chickering 1995).
        """
        result, wanted = self, set(arcs)
        while (present := set(result.arcs)) != wanted:
            covered = [
                (parent, child)
                for parent, child in sorted(present - wanted)
                if (child, parent) in wanted
                and {parent, *result.parents(parent)} == set(result.parents(child))
            ]
            if not covered:
                raise BncoreError("These arcs do not make a Markov equivalent graph.")
            result = result.reverse_arc(*covered[0])
        return result

    def reorder_parents(self, name: str, parents: Sequence[str]) -> Self:
        node = self.node(name)
        permutation(node.parents, parents, f'parents of "{name}"')
        return self._with(self._checked(families.reordered(node, parents)))

    def add_lagged_arc(self, parent: str, child: str, table: ArrayLike | None = None) -> Self:
        """Add an arc from the previous step; a node may be its own parent.

        `table` is the child's for later steps. Its lagged parents come after the others.
        """
        node, size = self.node(child), len(self.node(parent).states)
        if parent in node.lagged:
            raise BncoreError(f'There is already a lagged arc from "{parent}" to "{child}".')
        if previous(parent) in self._nodes:
            raise name_taken(parent)
        later = families.with_parent(node.later or node, previous(parent), size)
        result = self._with(
            self._checked(replace(node, lagged=(*node.lagged, parent), later=later))
        )
        return result if table is None else result.set_cpt(child, table, later=True)

    def remove_lagged_arc(self, parent: str, child: str, weights: ArrayLike | None = None) -> Self:
        """As `remove_arc`. With the last one gone, the first step's table serves throughout."""
        if parent not in (node := self.node(child)).lagged:
            raise BncoreError(f'There is no lagged arc from "{parent}" to "{child}".')
        lagged = tuple(each for each in node.lagged if each != parent)
        later = families.without_parent(self.later(child), previous(parent), weights)
        return self._with(self._checked(replace(node, lagged=lagged, later=later)))
