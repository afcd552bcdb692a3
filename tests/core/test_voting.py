from collections import Counter

import numpy as np
import pytest

from knn_core.explanation import explain_vote, search_past_ties
from knn_core.neighbors import Neighbors
from knn_core.search import Index
from knn_core.voting import TIE_RULES, WEIGHTS, VoteRule, average, averages_by_k, vote, votes_by_k


def crowded(seed, k=12):
    """Neighbors on a small integer grid, which is full of equal distances and tied votes."""
    rng = np.random.default_rng(seed)
    found = Index(rng.integers(0, 6, (40, 2))).search(rng.integers(0, 6, (60, 2)), k)
    return found, rng.integers(0, 4, 40)


def plain_vote(ballots, distances, rule):
    weights = [1.0] * len(ballots)
    if rule.weights == "distance":
        weights = [float(d == 0) if distances[0] == 0 else 1 / d for d in distances]
    tally = Counter()
    for ballot, weight in zip(ballots, weights, strict=True):
        tally[ballot] += weight
    leaders = sorted(label for label in tally if tally[label] == max(tally.values()))
    if len(leaders) == 1 or rule.ties == "lowest":
        return leaders[:1], len(leaders) > 1
    if rule.ties == "nearest":
        return [next(ballot for ballot in ballots if ballot in leaders)], True
    if rule.ties == "shrink":
        return plain_vote(ballots[:-1], distances[:-1], rule)[0], True
    return leaders, True


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("weights", WEIGHTS)
@pytest.mark.parametrize("ties", TIE_RULES)
def test_every_rule_at_every_k_matches_a_plain_count(seed, weights, ties):
    (found, codes), rule = crowded(seed), VoteRule(weights, ties, seed)
    tied = 0
    for k, running in enumerate(votes_by_k(found, codes, 4, rule), 1):
        outcome = vote(found.first(k), codes, 4, rule)
        assert (running.winner == outcome.winner).all()
        assert (running.tally == outcome.tally).all()
        for query, (distances, rows) in enumerate(zip(*found.first(k), strict=True)):
            allowed, was_tied = plain_vote(codes[rows].tolist(), distances.tolist(), rule)
            assert outcome.winner[query] in allowed
            assert outcome.tied[query] == was_tied
            tied += was_tied
    assert tied > 20


def test_random_ties_are_fair_seeded_and_the_same_in_any_batch():
    found = Neighbors(np.ones((4000, 2)), np.arange(8000).reshape(-1, 2))
    codes = np.arange(8000) % 2
    first, second = (vote(found, codes, 2, VoteRule(ties="random", seed=s)).winner for s in (0, 1))
    assert 0.46 < first.mean() < 0.54
    assert 0.46 < (first == second).mean() < 0.54
    part = vote(found.of(slice(70, 90)), codes, 2, VoteRule(ties="random")).winner
    assert (part == first[70:90]).all()


@pytest.mark.parametrize("weights", WEIGHTS)
def test_running_averages_match_single_ones(weights):
    found, _ = crowded(0)
    targets = np.random.default_rng(0).normal(size=40)
    for k, column in enumerate(averages_by_k(found, targets, weights).T, 1):
        assert np.allclose(column, average(found.first(k), targets, weights))


def test_the_explanation_lists_every_row_that_was_as_close():
    index = Index([[1]] * 30 + [[2]] * 30)
    found = search_past_ties(lambda width: index.search([[0]], width), 2, 60)
    explanation = explain_vote(found, 2, np.arange(60) % 2, np.array(["cat", "dog"]))
    assert explanation.equally_near.tolist() == list(range(2, 30))
    assert (explanation.tied, explanation.leaders) == (True, ["cat", "dog"])


@pytest.mark.parametrize("options", [{"weights": "near"}, {"ties": "coin"}, {"seed": 1.5}])
def test_a_bad_rule_is_named(options):
    with pytest.raises(ValueError, match=str(*options.values())):
        VoteRule(**options)
