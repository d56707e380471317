from importlib import import_module

from django.db import migrations, models


def read_receipts(apps, schema_editor):
    displacement_of = import_module("matcher.migrations.0011_read_receipts").displacement_of
    for appeal in list(apps.get_model("partners", "Appeal").objects.exclude(decided_at=None)):
        if not (receipt := appeal.receipt):
            continue
        appeal.batch = receipt["batch"]
        if appeal.kind == "match":
            appeal.displaced = displacement_of(apps, receipt)
            appeal.placed.set(receipt["offers"])
        else:
            appeal.was_flagged = receipt["was_flagged"]
        appeal.save()


def name_the_decisions_of_moves(apps, schema_editor):
    """Appeals are decided one at a time, so the moves that one makes follow it directly."""
    decisions = apps.get_model("reviews", "Decision").objects
    before = decisions.filter(item__kind="appeals", created_at__lte=models.OuterRef("created_at"))
    latest = models.Subquery(before.order_by("-created_at").values("pk")[:1])
    moves = apps.get_model("catalog", "Move").objects
    moves.filter(source="decision", reference__startswith="appeal").update(
        first_decision=latest, last_decision=latest
    )


def check_constraints(apps, schema_editor):
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0011_causes_of_moves"),
        ("matcher", "0011_read_receipts"),
        ("partners", "0006_request_ids"),
    ]

    operations = [
        migrations.AddField("appeal", "batch", models.UUIDField(blank=True, null=True)),
        migrations.AddField(
            "appeal", "placed", models.ManyToManyField("catalog.offer", blank=True, related_name="+")
        ),
        migrations.AddField(
            "appeal",
            "displaced",
            models.ForeignKey(
                "matcher.displacement", models.PROTECT, blank=True, null=True, related_name="+"
            ),
        ),
        migrations.AddField("appeal", "was_flagged", models.BooleanField(default=False)),
        migrations.RunPython(read_receipts),
        migrations.RunPython(name_the_decisions_of_moves),
        # PostgreSQL alters no table while checks are pending.
        migrations.RunPython(check_constraints),
        migrations.RemoveField("appeal", "receipt"),
    ]
