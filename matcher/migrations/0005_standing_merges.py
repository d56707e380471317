from collections import defaultdict

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

AUTOMATIC, UNCHECKED = 2.0, 0
PRODUCTS_AT_ONCE = 500


def let_products_stand(apps, schema_editor):
    """Store as merges whatever holds a product together beside answers and imports."""
    Offer, Merge = apps.get_model("catalog", "Offer"), apps.get_model("matcher", "Merge")
    merge_at = _merge_at_by_category(apps)
    sizes = Offer.objects.values("product").annotate(offers=models.Count("pk"))
    products = list(sizes.filter(offers__gt=1).order_by("product").values_list("product", flat=True))
    for start in range(0, len(products), PRODUCTS_AT_ONCE):
        batch = products[start : start + PRODUCTS_AT_ONCE]
        offers = list(
            Offer.objects.filter(product__in=batch)
            .order_by("pk")
            .values("pk", "product", "imported_product", "category", "revision", "repricings")
        )
        Merge.objects.bulk_create(
            (
                Merge(
                    offer_id=offer["pk"],
                    label=cluster[0]["pk"],
                    merge_at=merge_at[offer["category"]],
                    content=offer["revision"] - offer["repricings"],
                    vetoed=False,
                    checks=UNCHECKED,
                )
                for cluster in _automatic_clusters(apps, batch, offers)
                for offer in cluster
            ),
            batch_size=2000,
        )


def _automatic_clusters(apps, products, offers):
    inside = {"left__product__in": products, "left__product": models.F("right__product")}
    answers = apps.get_model("matcher", "Judgement").objects.filter(same=True, were_together=False)
    pairs = apps.get_model("matcher", "Pair").objects.order_by("-probability", "left", "right")
    tied, merged, firsts = {}, {}, {}
    for offer in offers:
        if offer["imported_product"]:
            origin = offer["product"], offer["imported_product"]
            _join(tied, offer["pk"], firsts.setdefault(origin, offer["pk"]))
    for pair in answers.filter(**inside).values_list("left", "right"):
        _join(tied, *pair)
    uncompared = [(each["pk"], firsts.setdefault(each["product"], each["pk"])) for each in offers]
    for pair in (*pairs.filter(**inside).values_list("left", "right"), *uncompared):
        if _join(tied, *pair):
            _join(merged, *pair)
    clusters = defaultdict(list)
    for offer in offers:
        clusters[_root(merged, offer["pk"])].append(offer)
    return [cluster for cluster in clusters.values() if len(cluster) > 1]


def _root(parents, offer):
    while offer in parents:
        parents[offer] = parents.get(parents[offer], parents[offer])
        offer = parents[offer]
    return offer


def _join(parents, one, other):
    """False if they were joined already."""
    one, other = sorted((_root(parents, one), _root(parents, other)))
    if one != other:
        parents[other] = one
    return one != other


def _merge_at_by_category(apps):
    policies = apps.get_model("catalog", "Policy").objects.filter(name="merge_at")
    written = {None: "auto", **dict(policies.values_list("category", "value"))}
    parents = dict(apps.get_model("catalog", "Category")._base_manager.values_list("pk", "parent"))

    def inherited(category):
        while category not in written:
            category = parents[category]
        return AUTOMATIC if written[category] == "auto" else float(written[category])

    return {category: inherited(category) for category in (None, *parents)}


def accept_rewordings(apps, schema_editor):
    """An answer that has outlasted a rewording must not lapse when the titles are read anew."""
    judgements = apps.get_model("matcher", "Judgement").objects
    scored = {
        f"{side}__match_state__revision": models.F(f"{side}__revision") for side in ("left", "right")
    }
    rows = judgements.filter(**scored).values_list(
        "pk", "goods", "left__title", "left__gtin", "right__title", "right__gtin"
    )
    reworded = [
        judgements.model(pk=pk, goods=[now[:2], now[2:]])
        for pk, goods, *now in rows.iterator(2000)
        if goods != [now[:2], now[2:]]
    ]
    judgements.bulk_update(reworded, ["goods"], batch_size=500)


def outdate_models(apps, schema_editor):
    """With no active version, the next run trains one, and reads and scores every offer anew."""
    versions = apps.get_model("modelstore", "ModelVersion").objects
    old = versions.filter(file_format__in=("decision/1", "text-siamese/1"))
    for pk in list(old.values_list("pk", flat=True)):
        # Its fingerprint is freed, so that the same data may be trained on again.
        versions.filter(pk=pk).update(status="outdated", fingerprint=f"outdated {pk}")
    holds = apps.get_model("modelstore", "Hold").objects
    holds.filter(kind__in=("match-decision", "match-text")).delete()

    states = apps.get_model("matcher", "OfferState").objects
    states.exclude(text_digest="reverted").update(text_digest="")
    states.update(revision=0)
    apps.get_model("matcher", "OfferTerms").objects.all().delete()
    apps.get_model("matcher", "CatalogState").objects.update(networks=None, scored_under="")


def check_constraints(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0010_held_news_topic'),
        ('matcher', '0004_special_questions'),
        ('modelstore', '0003_outdated_versions'),
    ]

    run_before = [("modelstore", "0005_pins")]

    operations = [
        migrations.CreateModel(
            name='Merge',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label', models.PositiveBigIntegerField(db_index=True)),
                ('merge_at', models.FloatField()),
                ('made_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('content', models.PositiveIntegerField()),
                ('vetoed', models.BooleanField()),
                ('checks', models.PositiveBigIntegerField()),
                ('offer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
            ],
        ),
        migrations.RunPython(let_products_stand, migrations.RunPython.noop),
        migrations.RunPython(accept_rewordings, migrations.RunPython.noop),
        migrations.RunPython(outdate_models, migrations.RunPython.noop),
        # PostgreSQL builds the new table's indexes last, and not while checks are pending.
        migrations.RunPython(check_constraints, migrations.RunPython.noop),
    ]
