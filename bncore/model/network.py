"""The immutable network. Every edit returns a new one and shares what it did not change."""

from __future__ import annotations

import copy
import difflib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from numpy.typing import ArrayLike

from bncore import limits
from bncore.errors import BncoreError, NeedsDiscreteError, UnknownNameError, quoted
from bncore.graph.dag import topological_order
from bncore.model import equations, families, noisy
from bncore.model.node import UNSET, Node, Position, Role, checked_names, previous
from bncore.model.scenario import Observation, Scenario
from bncore.model.tables import Array


def _checked_states(node: str, states: Iterable[str]) -> tuple[str, ...]:
    checked = checked_names(states, f'states of "{node}"')
    if not checked:
        raise BncoreError(f'"{node}" needs at least one state.')
    return checked


def _childless(utility: str, child: str) -> BncoreError:
    return BncoreError(f'"{utility}" cannot be both a utility node and a parent of "{child}".')


def _name_taken(parent: str) -> BncoreError:
    return BncoreError(
        f'The name "{previous(parent)}" is needed for the previous step of "{parent}".'
    )


def _checked_position(node: str, position: Sequence[float] | None) -> Position | None:
    if position is None:
        return None
    if len(position) != 2 or not all(abs(coordinate) < 1e9 for coordinate in position):
        raise BncoreError(f'The position of "{node}" must be two numbers, each under a billion.')
    return float(position[0]), float(position[1])


def _with_checked_table(node: Node, parents: Mapping[str, tuple[str, ...]]) -> Node:
    switches = {name: states for name, states in parents.items() if states}
    node = replace(
        node, parents=tuple(parents), inputs=tuple(p for p in parents if p not in switches)
    )
    node = replace(node, table=equations.checked_table(node, switches))
    return (
        node
        if node.noisy is None or (node.tabular and noisy.fits(node.noisy, node.table))
        else replace(node, noisy=None)
    )


class Network:
    """A Bayesian network: a directed acyclic graph with one table per node."""

    def __init__(self, nodes: Iterable[Node] = (), name: str = "", description: str = "") -> None:
        listed = list(nodes)
        limits.check(len(listed), limits.NODES, "The network", "nodes", "Split it.")
        checked_names((node.name for node in listed), "nodes")
        self._name = name
        self._description = description
        self._scenarios: dict[str, Scenario] = {}
        self._nodes = {
            node.name: replace(node, states=checked_names(node.states, f'states of "{node.name}"'))
            for node in listed
        }
        self._nodes = {name: self._checked(node) for name, node in self._nodes.items()}
        self._with_distinct_lags().topological_order()

    @property
    def name(self) -> str:
        return self._name

    @property
    def description(self) -> str:
        return self._description

    @property
    def nodes(self) -> list[str]:
        return list(self._nodes)

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """(parent, child) pairs."""
        return [(parent, node.name) for node in self._nodes.values() for parent in node.parents]

    def node(self, name: str) -> Node:
        try:
            return self._nodes[name]
        except KeyError:
            by_folded = {known.casefold(): known for known in self._nodes}
            close = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
            hint = f' Did you mean "{by_folded[close[0]]}"?' if close else ""
            raise UnknownNameError(f'The network has no node "{name}".{hint}') from None

    def states(self, name: str) -> list[str]:
        return list(self.node(name).states)

    def parents(self, name: str) -> list[str]:
        return list(self.node(name).parents)

    def children(self, name: str) -> list[str]:
        self.node(name)
        return [node.name for node in self._nodes.values() if name in node.parents]

    def cpt(self, name: str) -> Array:
        """P(node | parents), read-only; axes: the parents in order, then the node."""
        if not (node := self.node(name)).tabular:
            why = "is continuous" if node.continuous else "has continuous parents"
            raise BncoreError(
                f'"{name}" {why}, so it has coefficients and no table of probabilities.'
            )
        return node.table

    def coefficients(self, name: str) -> Array:
        """The read-only table of a continuous or softmax node, as `Node` lays it out."""
        if (node := self.node(name)).tabular:
            raise BncoreError(f'"{name}" has a table of probabilities, and no coefficients.')
        return node.table

    def parent_states(self, name: str, later: bool = False) -> dict[str, tuple[str, ...]]:
        """Of the discrete parents; with `later`, the lagged ones too."""
        node = self.node(name)
        parents = {p: p for p in node.parents} | {previous(p): p for p in node.lagged if later}
        return {label: states for label, p in parents.items() if (states := self._nodes[p].states)}

    @property
    def continuous_nodes(self) -> list[str]:
        return [
            name for name, node in self._nodes.items() if not node.states and node.role == "chance"
        ]

    def check_discrete(self) -> None:
        self.check_no_decisions()
        if continuous := self.continuous_nodes:
            raise NeedsDiscreteError(continuous)

    def topological_order(self) -> list[str]:
        return list(topological_order({name: node.parents for name, node in self._nodes.items()}))

    @property
    def free_parameters(self) -> int:
        return sum(node.free_parameters for node in self._nodes.values())

    @property
    def joint_parameters(self) -> int:
        """The free parameters of one table over all the nodes."""
        self.check_discrete()
        return math.prod(len(node.states) for node in self._nodes.values()) - 1

    def same_distribution(self, other: Network) -> bool:
        """Whether the two differ at most in positions and descriptions."""
        return len(self._nodes) == len(other._nodes) and all(
            ours is theirs
            or ours == replace(theirs, position=ours.position, description=ours.description)
            for ours, theirs in zip(self._nodes.values(), other._nodes.values(), strict=True)
        )

    def __contains__(self, name: object) -> bool:
        return name in self._nodes

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Network)
            and (self.name, self.description) == (other.name, other.description)
            and self._scenarios == other._scenarios
            and list(self._nodes.values()) == list(other._nodes.values())
        )

    def __hash__(self) -> int:
        return hash(tuple(self._nodes.values()))

    def __repr__(self) -> str:
        return f"<Network {self.name!r}: {len(self._nodes)} nodes, {len(self.arcs)} arcs>"

    # Nodes

    def add_node(
        self,
        name: str,
        states: Iterable[str] = ("yes", "no"),
        parents: Iterable[str] = (),
        table: ArrayLike | None = None,
        *,
        description: str = "",
        position: Position | None = None,
    ) -> Network:
        """Add a discrete node whose parents exist already. Without a table, it is uniform.

        With continuous parents it is a softmax: each row has, for each state, an intercept and a
        weight per continuous parent.
        """
        own = _checked_states(name, states)
        return self._added(Node(name, own, parents, table, description, position))  # type: ignore[arg-type]

    def add_continuous_node(
        self,
        name: str,
        parents: Iterable[str] = (),
        intercept: ArrayLike = 0,
        weights: ArrayLike = 0,
        sd: ArrayLike = 1,
        *,
        description: str = "",
        position: Position | None = None,
    ) -> Network:
        """Add a node that is intercept + weights · continuous parents + Gaussian noise.

        Each of the three is the same throughout, or is listed for each combination of the
        discrete parents, the last changing fastest.
        """
        result = self._added(Node(name, (), parents, None, description, position))  # type: ignore[arg-type]
        node = result.node(name)
        rows = equations.gaussian_rows(
            name, node.table.shape[:-1], len(node.inputs), intercept, weights, sd
        )
        return result.set_cpt(name, rows)

    def _added(self, node: Node) -> Network:
        name = node.name
        checked_names([name, name] if name in self._nodes else [name], "nodes")
        limits.check(len(self._nodes) + 1, limits.NODES, "The network", "nodes", "Split it.")
        return self._with(self._checked(node))._with_distinct_lags()

    def reset_node(self, name: str, states: Iterable[str], role: Role = "chance") -> Network:
        """Give a node other states, or none to make it continuous or a utility.

        It keeps its arcs, but its table starts afresh. If its states change, its children no longer
        depend on it.
        """
        own = checked_names(states, f'states of "{name}"')
        node = families.at_all_steps(
            partial(replace, states=own, table=UNSET, coding=None, role=role), self.node(name)
        )
        if role == "utility" and (below := self._dependents(name)):
            raise _childless(name, below[0].name)
        result = self._with(node)
        result = result._with(result._checked(node))
        children = (
            c for c in self._dependents(name) if c.name != name and own != self.node(name).states
        )
        reset = (
            families.wherever_parent(families.with_parent_reset, c, name, len(own))
            for c in children
        )
        return result._with(*map(result._checked, reset))._fitting_scenarios()

    def remove_node(self, name: str, weights: ArrayLike | None = None) -> Network:
        """Remove a node; its children's tables are averaged as in `remove_arc`."""
        result = copy.copy(self)
        for child in self.children(name):
            result = result.remove_arc(name, child, weights)
        for child in (each.name for each in self._dependents(name) if name in each.lagged):
            result = result.remove_lagged_arc(name, child, weights)
        result._nodes = {key: node for key, node in result._nodes.items() if key != name}
        return result._fitting_scenarios()

    def rename_node(self, name: str, new_name: str) -> Network:
        names = checked_names((new_name if each == name else each for each in self._nodes), "nodes")
        result = self._with(
            *(families.with_parent_renamed(c, name, new_name) for c in self._dependents(name))
        )
        result._nodes = dict(zip(names, result._nodes.values(), strict=True))
        result._scenarios = {k: s.renamed_node(name, new_name) for k, s in self._scenarios.items()}
        renamed = families.at_all_steps(partial(replace, name=new_name), result.node(new_name))
        return result._with(renamed)._with_distinct_lags()

    def describe_node(self, name: str, description: str) -> Network:
        return self._with(replace(self.node(name), description=description))

    def describe(self, name: str | None = None, description: str | None = None) -> Network:
        """Change the network's own name or description."""
        result = copy.copy(self)
        result._name = self.name if name is None else name
        result._description = self.description if description is None else description
        return result

    def move(self, positions: Mapping[str, Sequence[float] | None]) -> Network:
        return self._with(
            *(
                replace(self.node(name), position=_checked_position(name, position))
                for name, position in positions.items()
            )
        )

    def set_cpt(self, name: str, table: ArrayLike, later: bool = False) -> Network:
        """Replace a node's probabilities or coefficients; with `later`, for later steps."""
        node = replace(self.later(name) if later else self.node(name), table=table)  # type: ignore[arg-type]
        return self._with(self._checked(replace(self.node(name), later=node) if later else node))

    def set_noisy(
        self, name: str, causes: Sequence[ArrayLike] | None = None, leak: ArrayLike = 0
    ) -> Network:
        """Make a table noisy-OR or noisy-MAX. The node's last state is "absent".

        For each parent, `causes` has a row per state but the last: the chance that it alone brings
        about each of the node's states but the last. Without them, they are read off the table.
        """
        table = self.cpt(name)
        own = (
            noisy.read_off(table)
            if causes is None
            else noisy.checked(name, table.shape, causes, leak)
        )
        return self._with(
            self._checked(replace(self.node(name), table=noisy.table_of(own), noisy=own))
        )

    def set_plain(self, name: str) -> Network:
        """Keep a noisy node's table as an ordinary one."""
        return self._with(replace(self.node(name), noisy=None))

    # Arcs

    def add_arc(self, parent: str, child: str) -> Network:
        """Add an arc. No belief changes: rows are repeated for each state, or the weight is 0."""
        node, count = self.node(child), len(self.node(parent).states)
        if parent in node.parents:
            raise BncoreError(f'There is already an arc from "{parent}" to "{child}".')
        self._with(replace(node, parents=(*node.parents, parent))).topological_order()
        return self._with(
            self._checked(families.at_all_steps(families.with_parent, node, parent, count))
        )

    def remove_arc(self, parent: str, child: str, weights: ArrayLike | None = None) -> Network:
        """Remove an arc, averaging the child's rows with `weights` over the parent's states.

        For a continuous parent, `weights` are its mean and standard deviation; by default 0.
        """
        node = self.confirm_arc(parent, child).node(child)
        return self._with(
            self._checked(families.at_all_steps(families.without_parent, node, parent, weights))
        )

    @property
    def unconfirmed_arcs(self) -> list[tuple[str, str]]:
        """Learned arcs that could as well point the other way."""
        return [(parent, node.name) for node in self._nodes.values() for parent in node.unconfirmed]

    def confirm_arc(self, parent: str, child: str) -> Network:
        """Vouch for the direction of an arc."""
        node = self.node(child)
        if parent not in node.parents:
            raise BncoreError(f'There is no arc from "{parent}" to "{child}".')
        unconfirmed = tuple(each for each in node.unconfirmed if each != parent)
        return self._with(replace(node, unconfirmed=unconfirmed))

    def reverse_arc(self, parent: str, child: str) -> Network:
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

    def equivalent(self, arcs: Iterable[tuple[str, str]]) -> Network:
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

    def reorder_parents(self, name: str, parents: Sequence[str]) -> Network:
        node = self.node(name)
        _permutation(node.parents, parents, f'parents of "{name}"')
        return self._with(self._checked(families.reordered(node, parents)))

    # States

    def rename_state(self, name: str, state: str, new_state: str) -> Network:
        node = self.node(name)
        states = list(node.states)
        states[node.state_index(state)] = new_state
        coding = node.coding and node.coding.renamed(state, new_state)
        renamed = families.at_all_steps(
            partial(replace, states=_checked_states(name, states)), node
        )
        result = self._with(replace(renamed, coding=coding))
        result._scenarios = {
            key: each.renamed_state(name, state, new_state) for key, each in self._scenarios.items()
        }
        return result

    def reorder_states(self, name: str, states: Sequence[str]) -> Network:
        sources = _permutation(self.node(name).states, states, f'states of "{name}"')
        return self._restated(name, states, sources)

    def add_state(self, name: str, state: str) -> Network:
        """Add a state of probability 0. Children's new rows copy those of the last state."""
        states = self.node(name).states
        return self._restated(name, (*states, state), [*range(len(states)), None])

    def remove_state(self, name: str, state: str) -> Network:
        """Remove a state, sharing its probability among the others in proportion."""
        node = self.node(name)
        gone = node.state_index(state)
        sources = [index for index in range(len(node.states)) if index != gone]
        uncoded = self._with(replace(node, coding=node.coding and node.coding.renamed(state, None)))
        return uncoded._restated(name, [node.states[index] for index in sources], sources)

    def _restated(self, name: str, states: Sequence[str], sources: Sequence[int | None]) -> Network:
        """Give a node new states; `sources` has the old place of each."""
        if (node := self.node(name)).continuous:
            raise BncoreError(f'"{name}" is continuous, so it has no states.')
        node = families.at_all_steps(
            families.with_states, node, _checked_states(name, states), sources
        )
        rows, result = [-1 if source is None else source for source in sources], self._with(node)
        result = result._with(
            *(
                families.wherever_parent(families.with_parent_states, c, name, rows)
                for c in result._dependents(name)
            )
        )
        return result._with(
            *map(result._checked, [result.node(name), *result._dependents(name)])
        )._fitting_scenarios()

    # Decisions

    @property
    def decisions(self) -> list[str]:
        return [name for name, node in self._nodes.items() if node.role == "decision"]

    @property
    def utility_nodes(self) -> list[str]:
        return [name for name, node in self._nodes.items() if node.role == "utility"]

    @property
    def is_diagram(self) -> bool:
        return any(node.role != "chance" for node in self._nodes.values())

    def check_no_decisions(self) -> None:
        if self.is_diagram:
            raise BncoreError(
                "This needs chance nodes alone, but the network has decision or utility nodes. "
                "Solve it with decide, which also gives a network that follows the best policy."
            )

    def without_decisions(self) -> Network:
        """With no utilities, and with each decision as a chance node that picks at random."""
        if not self.is_diagram:
            return self
        result = copy.copy(self)
        result._nodes = {name: node for name, node in self._nodes.items() if node.role != "utility"}
        for node in map(self.node, self.decisions):
            row = node.table[(0,) * len(node.parents)]
            result._nodes[node.name] = replace(
                node, parents=(), unconfirmed=(), table=row, role="chance"
            )
        return result

    def add_decision(
        self,
        name: str,
        options: Iterable[str] = ("yes", "no"),
        parents: Iterable[str] = (),
        *,
        description: str = "",
        position: Position | None = None,
    ) -> Network:
        """`parents` are what is known when it is made."""
        own = _checked_states(name, options)
        return self._added(Node(name, own, parents, UNSET, description, position, role="decision"))  # type: ignore[arg-type]

    def add_utility(
        self,
        name: str,
        parents: Iterable[str] = (),
        values: ArrayLike = 0,
        *,
        description: str = "",
        position: Position | None = None,
    ) -> Network:
        """`values` has one number per combination of the parents, the last changing fastest."""
        node = Node(name, (), parents, UNSET, description, position, role="utility")  # type: ignore[arg-type]
        return self._added(node).set_utilities(name, values)

    def utilities(self, name: str) -> Array:
        """A utility node's values, read-only, with an axis per parent."""
        if (node := self.node(name)).role != "utility":
            raise BncoreError(f'"{name}" is not a utility node.')
        return node.table[..., 0]

    def set_utilities(self, name: str, values: ArrayLike) -> Network:
        return self.set_cpt(name, equations.utility_rows(name, self.utilities(name).size, values))

    def _in_role(self, node: Node, parents: Sequence[str]) -> Node:
        """Checks what a role allows. A decision's table is blank, and a utility has no noise."""
        for parent in map(self.node, parents):
            if parent.role == "utility":
                raise _childless(parent.name, node.name)
            if node.role != "chance" and (parent.continuous or node.lagged):
                why = (
                    "come from the previous step"
                    if node.lagged
                    else f'be continuous, as "{parent.name}" is'
                )
                raise BncoreError(
                    f'"{node.name}" is a {node.role} node, so its parents cannot {why}.'
                )
        if node.role == "chance":
            return node
        if bool(node.states) != (node.role == "decision"):
            raise BncoreError(f'"{node.name}": a decision needs options, and a utility has none.')
        if node.role == "decision":
            return replace(node, table=UNSET)
        switches = {name: self.node(name).states for name in parents}
        return replace(node, table=equations.checked_table(node, switches) * [1, 0])

    # Time

    @property
    def lagged_arcs(self) -> list[tuple[str, str]]:
        """(parent at the previous step, child) pairs."""
        return [(parent, node.name) for node in self._nodes.values() for parent in node.lagged]

    @property
    def is_temporal(self) -> bool:
        return any(node.lagged or node.static for node in self._nodes.values())

    def later(self, name: str) -> Node:
        """A node with lagged parents, as it is after the first step."""
        if not (later := self.node(name).later):
            raise BncoreError(f'"{name}" has no lagged parent, so one table serves at every step.')
        return later

    def first_step(self) -> Network:
        return (
            self.with_nodes(
                replace(n, lagged=(), later=None, static=False) for n in self._nodes.values()
            )
            if self.is_temporal
            else self
        )

    def add_lagged_arc(self, parent: str, child: str, table: ArrayLike | None = None) -> Network:
        """Add an arc from the previous step; a node may be its own parent.

        `table` is the child's for later steps. Its lagged parents come after the others.
        """
        node, size = self.node(child), len(self.node(parent).states)
        if parent in node.lagged:
            raise BncoreError(f'There is already a lagged arc from "{parent}" to "{child}".')
        if previous(parent) in self._nodes:
            raise _name_taken(parent)
        later = families.with_parent(node.later or node, previous(parent), size)
        result = self._with(
            self._checked(replace(node, lagged=(*node.lagged, parent), later=later))
        )
        return result if table is None else result.set_cpt(child, table, later=True)

    def remove_lagged_arc(
        self, parent: str, child: str, weights: ArrayLike | None = None
    ) -> Network:
        """As `remove_arc`. With the last one gone, the first step's table serves throughout."""
        if parent not in (node := self.node(child)).lagged:
            raise BncoreError(f'There is no lagged arc from "{parent}" to "{child}".')
        lagged = tuple(each for each in node.lagged if each != parent)
        later = families.without_parent(self.later(child), previous(parent), weights)
        return self._with(self._checked(replace(node, lagged=lagged, later=later)))

    def set_static(self, name: str, static: bool = True) -> Network:
        """A static node is the same at every step."""
        result = self._with(replace(self.node(name), static=static))
        for node in (result.node(name), *result._dependents(name)):
            result._check_timing(node)
        return result

    def _check_timing(self, node: Node) -> None:
        changing = [parent for parent in node.parents if not self.node(parent).static]
        if node.static and node.lagged:
            raise BncoreError(f'"{node.name}" cannot be static while it has a lagged parent.')
        if node.static and changing:
            raise BncoreError(
                f'"{node.name}" cannot be static while its parent "{changing[0]}" changes.'
            )
        if fixed := [parent for parent in node.lagged if self.node(parent).static]:
            raise BncoreError(
                f'A static node has no previous step. Use an ordinary arc from "{fixed[0]}".'
            )

    def _with_distinct_lags(self) -> Network:
        for parent, _ in self.lagged_arcs:
            if previous(parent) in self._nodes:
                raise _name_taken(parent)
        return self

    # Named sets of findings

    @property
    def scenarios(self) -> dict[str, Scenario]:
        return copy.deepcopy(self._scenarios)

    def add_scenario(
        self,
        name: str,
        evidence: Mapping[str, Observation] | None = None,
        do: Mapping[str, str | float] | None = None,
    ) -> Network:
        """Keep findings with the network. Each is a state, a likelihood by state, or a number."""
        checked_names([*self._scenarios, name], "scenarios")
        scenario = Scenario(copy.deepcopy(dict(evidence or {})), dict(do or {}))
        for node, found in (*scenario.evidence.items(), *scenario.do.items()):
            if self.node(node).continuous:
                for findings in (scenario.evidence, scenario.do):
                    if node in findings:
                        findings[node] = self.node(node).value_of(findings[node])
            elif isinstance(found, str):
                self.node(node).state_index(found)
            elif not (
                isinstance(found, dict)
                and found.keys() == set(self.states(node))
                and all(isinstance(w, int | float) and 0 <= w < math.inf for w in found.values())
            ):
                raise BncoreError(
                    f'In the scenario "{name}", "{node}" needs a state, or a likelihood of zero '
                    "or more for each state by name."
                )
        result = copy.copy(self)
        result._scenarios = self._scenarios | {name: scenario.within(self.states_if_any)}
        return result

    def remove_scenario(self, name: str) -> Network:
        if name not in self._scenarios:
            raise UnknownNameError(f'The network has no scenario "{name}".')
        result = copy.copy(self)
        result._scenarios = {key: each for key, each in self._scenarios.items() if key != name}
        return result

    def states_if_any(self, name: str) -> tuple[str, ...] | None:
        return self._nodes[name].states if name in self._nodes else None

    def with_nodes(self, nodes: Iterable[Node]) -> Network:
        """Other nodes under the same name, description and scenarios."""
        result = Network(nodes, self.name, self.description)
        result._scenarios = self._scenarios
        return result._fitting_scenarios()

    def _fitting_scenarios(self) -> Network:
        """Only for a copy that nobody else holds yet."""
        self._scenarios = {k: s.within(self.states_if_any) for k, s in self._scenarios.items()}
        return self

    def _dependents(self, name: str) -> list[Node]:
        """Its children in the same step and in the next."""
        self.node(name)
        return [
            node for node in self._nodes.values() if name in node.parents or name in node.lagged
        ]

    def _checked(self, node: Node) -> Node:
        names = checked_names(node.parents, f'parents of "{node.name}"')
        lagged = checked_names(node.lagged, f'lagged parents of "{node.name}"')
        if node.coding:
            node.coding.check(node.name, node.states)
        if not set(node.unconfirmed) <= set(names):
            raise BncoreError(f'Only parents of "{node.name}" can be listed as unconfirmed.')
        given = {name: self.node(name).states for name in names}
        node = self._in_role(node, [*names, *lagged])
        position = _checked_position(node.name, node.position)
        first = _with_checked_table(
            replace(node, position=position, lagged=lagged, later=None), given
        )
        self._check_timing(first)
        if not lagged:
            return first
        given |= {previous(name): self.node(name).states for name in lagged}
        later = node.later
        if later and later.table is not UNSET and later.parents != tuple(given):
            later = families.reordered(later, list(given))
        table = later.table if later else UNSET
        return replace(
            first, later=_with_checked_table(Node(node.name, node.states, (), table), given)
        )

    def _with(self, *nodes: Node) -> Network:
        """A copy with these nodes put in. The caller has checked them."""
        result = copy.copy(self)
        result._nodes = self._nodes | {node.name: node for node in nodes}
        return result


def _permutation(old: Sequence[str], new: Sequence[str], kind: str) -> list[int]:
    if len(new) != len(old) or set(new) != set(old):
        raise BncoreError(f"List each of the {kind} once: {quoted(old)}.")
    return [old.index(name) for name in new]
