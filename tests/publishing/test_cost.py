from catalog.models import Offer, Product
from catalog.products.membership import Cause, apply_groups
from common.bulk import batches, refresh_statistics
from publishing import backlog
from publishing.models import PublishedOffer, Version
from publishing.publisher import publish_batch, publish_waiting
from tests.support.effort import database_effort
from tests.support.taxonomy import carry_out, tree_file


def test_batch_costs_the_same_in_a_catalog_ten_times_as_large(ingest):
    """With merged ids, and with offers outside an imported tree."""
    carry_out(tree_file("id,path\n1,Books\n"))

    def effort_with(names):
        ingest("id,title,product_type\n" + "".join(f"{name},Bell,Bells\n" for name in names))
        new = Offer.objects.order_by("-pk").values_list("pk", flat=True)[: len(names)]
        apply_groups(groups=list(batches(new, 2)), cause=Cause("run", "1"))
        publish_waiting()
        refresh_statistics(Offer, Product, Version, PublishedOffer)
        oldest = Product.objects.order_by("pk").values_list("pk", flat=True)[:10]
        backlog.note(backlog.Scope.PRODUCTS, oldest)
        return database_effort(publish_batch)

    small, large = effort_with(range(150)), effort_with(range(150, 1500))

    assert 0 < large < 1.5 * small
