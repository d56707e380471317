import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Value
from django.db.models.functions import Cast, StrIndex, Substr


def read_references(apps, schema_editor):
    """They named a decision as "7", a batch as "7-9", and a reverted import as "import 3"."""

    def number(text):
        return Cast(text, models.BigIntegerField())

    moves = apps.get_model("catalog", "Move").objects
    decided, dash = moves.filter(source="decision"), StrIndex("reference", Value("-"))
    decided.filter(reference__regex=r"^[0-9]+$").update(
        first_decision=number("reference"), last_decision=number("reference")
    )
    decided.filter(reference__regex=r"^[0-9]+-[0-9]+$").update(
        first_decision=number(Substr("reference", 1, dash - 1)),
        last_decision=number(Substr("reference", dash + 1)),
    )
    moves.filter(source="revert", reference__startswith="import ").update(
        reverted_import=number(Substr("reference", len("import ") + 1))
    )


class Migration(migrations.Migration):
    dependencies = [("catalog", "0010_held_news_topic")]

    operations = [
        migrations.AddField(
            "move", "first_decision", models.PositiveBigIntegerField(blank=True, null=True)
        ),
        migrations.AddField(
            "move", "last_decision", models.PositiveBigIntegerField(blank=True, null=True)
        ),
        migrations.AddField(
            "move",
            "reverted_import",
            models.ForeignKey(
                "catalog.import",
                django.db.models.deletion.PROTECT,
                blank=True,
                db_index=False,
                null=True,
                related_name="+",
            ),
        ),
        migrations.RunPython(read_references, migrations.RunPython.noop),
    ]
