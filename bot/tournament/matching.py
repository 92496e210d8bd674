"""Maximum-weight matching."""

from collections.abc import Mapping

lazy import networkx

from bot.tournament.meetings import Pair


def find_max_weight_matching(weights: Mapping[Pair, int]) -> list[Pair]:
    """Return the maximum-cardinality matching of `weights` with the greatest total weight."""

    graph = networkx.Graph()
    # networkx rejects None as a node. Its result is exact only if all weights are integers.
    graph.add_weighted_edges_from(
        (a, "bye" if b is None else b, weight) for (a, b), weight in weights.items()
    )
    matched = networkx.max_weight_matching(graph, maxcardinality=True)
    matched_pairs = {
        frozenset(None if player == "bye" else player for player in pair) for pair in matched
    }
    return [pair for pair in weights if frozenset(pair) in matched_pairs]
