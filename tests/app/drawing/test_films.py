"""What the player is given agrees with the engines, on any network and findings."""

import json

import numpy as np
import pytest
from oracles import random_network

import bncore
from bnapp.drawing import graphs, layout
from bnapp.drawing.films import ball, elimination, junction, messages, samples
from bnapp.state.document import Document


def document_for(seed):
    net = layout.arranged(random_network(seed, 2 + seed))
    case, (seen, *others) = bncore.sample(net, 1, seed).iloc[0], net.nodes[::-1]
    forced = {others[0]: case[others[0]]} if seed % 2 and seed > 1 else {}
    return Document(net, {seen: case[seen]}, forced)


def check_playable(film):
    packed = json.loads(json.dumps(film.packed(), allow_nan=False))
    for frame in packed["frames"]:
        graph = packed["graphs"][frame["graph"]]
        edges = {edge["id"] for edge in graph["edges"]}
        assert {name for name, _ in frame["arcs"]} | {t["edge"] for t in frame["tokens"]} <= edges
        assert {name for name, _ in frame["nodes"]} <= {n["box"]["name"] for n in graph["nodes"]}


@pytest.mark.parametrize("seed", range(9))
def test_every_film_names_only_what_it_draws(seed):
    document = document_for(seed)
    first, *middle, last = document.network.nodes
    check_playable(junction.film(document))
    check_playable(elimination.film(document, first, []))
    check_playable(ball.separation(document.network, [first], [last], middle[::2]).film)
    for method in "rejection", "likelihood-weighting", "gibbs":
        check_playable(samples.film(document, method, seed))


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("schedule", ["collect-distribute", "parallel"])
def test_bars_that_are_not_marked_approximate_end_exact(seed, schedule):
    document = document_for(seed)
    film = messages.film(document, schedule)
    check_playable(film)
    bars = {name: row for frame in film.frames for name, row in frame.bars.items()}
    exact = bncore.Engine(document.network).query(document.evidence, document.do)
    for name, row in (film.marks if film.approximate else bars).items():
        np.testing.assert_allclose(row, exact.array(name), atol=1e-9)


def test_an_arc_cut_by_do_is_not_in_the_moral_graph():
    net = layout.arranged(bncore.Network().add_node("A").add_node("B", parents=["A"]))
    film = junction.film(Document(net, do={"B": "yes"}))
    (edge,) = film.graphs[0].edges
    assert edge["id"] == graphs.edge_id(("A", "B")) and edge["hidden"]
    assert not any(("A", "B") in frame.arcs for frame in film.frames if frame.graph == 0)
