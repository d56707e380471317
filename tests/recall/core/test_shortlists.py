import numpy as np
from scipy.sparse import csr_array, eye_array, random_array

from recall.core.graph import shortlists
from recall.core.graph.space import Space
from recall.core.sparse import best, entries


def test_a_short_list_holds_the_nearest_products_with_their_exact_cosines(monkeypatch):
    monkeypatch.setattr(shortlists, "SHORTLIST", 50)
    monkeypatch.setattr(shortlists, "NOMINEES_PER_TAG", 40)
    rng = np.random.default_rng(0)
    edges = random_array((300, 300), density=0.01, rng=rng) / 10
    products = csr_array(random_array((2000, 300), density=0.03, rng=rng))
    space = Space.of(products, csr_array(edges + edges.T + eye_array(300)))
    lists, found = shortlists.Shortlists(space), 0

    listed = lists.cosines(products[:20], also=[[1999]] * 20, least=5)
    together = space.all_cosines(products[:20])
    for row, (rows, cosines) in enumerate(listed):
        exact = space.cosines(space.spread(*entries(products, row)))
        np.testing.assert_allclose(together[row], exact, atol=1e-5)

        assert len(rows) <= 56
        assert 1999 in rows
        np.testing.assert_allclose(cosines, exact[rows], atol=1e-5)
        found += np.isin(best(exact, 5), rows).sum()
    assert found >= 90
