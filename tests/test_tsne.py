"""t-SNE against its definition and against openTSNE."""

import numpy as np
import openTSNE
import pytest
from scipy import optimize, sparse, special
from scipy.spatial.distance import pdist, squareform

import drbench
from drbench.core.affinities import neighbor_affinities
from drbench.methods import tsne
from drbench.methods.tsne_descent import Descent

SCENARIOS = ["gaussian", "student_t", "swiss_roll", "spheres"]


def divergence(P, Y):
    weights = squareform(1 / (1 + pdist(Y, "sqeuclidean")))
    return special.rel_entr(P, weights / weights.sum()).sum()


def gradient(field, Y):
    """Read from the first step, which is a quarter of the gradient times n and the gains."""
    state = Descent.at(Y)
    field.descend(state, 1.0, 1)
    return -4 * (state.velocity / state.gains)[:, : len(Y)].T / len(Y)


def formula_gradient(P, Y):
    weights = squareform(1 / (1 + pdist(Y, "sqeuclidean")))
    strengths = (P - weights / weights.sum()) * weights
    return 4 * (strengths.sum(axis=1)[:, None] * Y - strengths @ Y)


def open_tsne(P, start, **options):
    affinities = openTSNE.affinity.PrecomputedAffinities(sparse.csr_matrix(P))
    return np.array(openTSNE.TSNE(**options).fit(affinities=affinities, initialization=start))


@pytest.mark.parametrize(("n", "dimensions"), [(5, 2), (16, 2), (37, 2), (37, 1), (37, 3)])
def test_gradient_matches_finite_differences(n, dimensions):
    rng = np.random.default_rng(n)
    geometry, Y = drbench.Geometry(rng.normal(size=(n, 6))), rng.normal(size=(n, dimensions))
    P = drbench.affinities(geometry, 3)
    expected = optimize.approx_fprime(Y.ravel(), lambda y: divergence(P, y.reshape(Y.shape)), 1e-7)
    found = gradient(tsne.choose_field(geometry, 3, dimensions), Y)
    np.testing.assert_allclose(found.ravel(), expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("dimensions", [2, 3])
def test_gradient_in_several_parts(dimensions):
    rng = np.random.default_rng(0)
    geometry, Y = drbench.Geometry(rng.normal(size=(1603, 6))), rng.normal(0, 9, (1603, dimensions))
    field = tsne.choose_field(geometry, 30.0, dimensions)
    assert len(field.weight_sums) > 1
    expected = formula_gradient(drbench.affinities(geometry), Y)
    np.testing.assert_allclose(gradient(field, Y), expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize(("spread", "tolerance"), [(0.01, 0.01), (1, 0.01), (15, 0.03)])
def test_mesh_repulsion_is_close_to_the_exact_one(spread, tolerance):
    rng = np.random.default_rng(0)
    geometry, Y = drbench.Geometry(rng.normal(size=(1500, 6))), rng.normal(0, spread, (1500, 2))
    P = neighbor_affinities(geometry, 30.0).toarray()
    error = gradient(tsne.SparseField(geometry, 30.0), Y) - formula_gradient(P, Y)
    assert np.linalg.norm(error) < tolerance * np.linalg.norm(formula_gradient(0 * P, Y))


def test_mesh_maps_are_as_good_as_exact_ones(monkeypatch):
    X = drbench.simulate("swiss_roll", 600, 0.25, 5).X
    exact = drbench.embed(X, "tsne")
    monkeypatch.setattr(tsne, "ALL_PAIRS_UP_TO", 0)
    approximate = drbench.embed(X, "tsne")
    assert not np.array_equal(exact, approximate)
    assert drbench.kl_divergence(X, approximate) < 1.05 * drbench.kl_divergence(X, exact)


@pytest.mark.parametrize("scenario", SCENARIOS)
@pytest.mark.parametrize("perplexity", [1.5, 5, 30, 149, 150])
def test_each_row_meets_the_perplexity(scenario, perplexity):
    X = drbench.simulate(scenario, 151, 0.25, 20, seed=2).X
    X[0] += 1e4
    rows = drbench.conditional_affinities(X, perplexity)
    np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(np.exp(special.entr(rows).sum(axis=1)), perplexity, rtol=1e-4)
    assert not rows.diagonal().any()


def test_affinities_match_opentsne():
    X = drbench.simulate("swiss_roll", 200, 0.5, 10).X
    theirs = openTSNE.affinity.PerplexityBasedNN(X, 20, method="exact", k_neighbors=199).P
    np.testing.assert_allclose(drbench.affinities(X, 20), theirs.toarray(), atol=1e-7)
    theirs = openTSNE.affinity.PerplexityBasedNN(X, 20, method="exact").P
    ours = neighbor_affinities(drbench.Geometry(X), 20.0)
    np.testing.assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-7)


@pytest.mark.parametrize("spread", [1, 30])  # at 30, steps are clipped
def test_first_steps_follow_opentsne(spread):
    X = drbench.simulate("swiss_roll", 120, 0.5, 20).X
    start = np.random.default_rng(0).normal(0, spread, (120, 2))
    start -= start.mean(axis=0)
    expected = open_tsne(
        drbench.affinities(X), start, early_exaggeration_iter=8, n_iter=12, theta=0
    )
    Z = drbench.embed(X, "tsne", init=start, early_steps=8, steps=12)
    np.testing.assert_allclose(Z, expected, atol=1e-3)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_final_maps_are_as_good_as_opentsne(scenario):
    scores = []
    for seed in range(12):
        X, labels, _ = drbench.simulate(scenario, 120, 1.0, 50, seed)
        P, start = drbench.affinities(X), drbench.embed(X, "tsne", early_steps=0, steps=0)
        maps = drbench.embed(X, "tsne"), open_tsne(P, start)
        scores.append([[divergence(P, Z), drbench.silhouette(Z, labels)] for Z in maps])
    ours, theirs = np.moveaxis(scores, 1, 0)
    assert ours[:, 0].mean() <= 1.01 * theirs[:, 0].mean()
    gaps = ours[:, 1] - theirs[:, 1]
    assert abs(gaps.mean()) <= max(0.01, 3 * gaps.std(ddof=1) / np.sqrt(len(gaps)))


def test_kl_divergence_matches_its_formula():
    X = drbench.simulate("student_t", 90).X
    Z = drbench.embed(X, "tsne")
    assert drbench.kl_divergence(X, Z) == pytest.approx(divergence(drbench.affinities(X), Z), 1e-5)


@pytest.mark.parametrize("dimensions", [1, 3, 5])
def test_other_dimensions_separate_classes(dimensions):
    X, labels, _ = drbench.simulate("gaussian", 120, 0.25, 4)
    Z = drbench.embed(X, "tsne", n_components=dimensions)
    assert Z.shape == (120, dimensions)
    assert drbench.silhouette(Z, labels) > 0.7


def test_too_many_dimensions_are_refused():
    with pytest.raises(ValueError, match="largest valid value is 999"):
        drbench.embed(drbench.simulate(n=1100).X, "tsne", n_components=1000)


@pytest.mark.parametrize("n", [1600, 3400])
def test_the_map_does_not_depend_on_the_threads(n):
    X = drbench.simulate("gaussian", n, p=5).X
    maps = []
    for count in (1, 3):
        with drbench.limit_threads(count):
            maps.append(drbench.embed(X, "tsne", init="random", early_steps=20, steps=20))
    np.testing.assert_array_equal(*maps)
