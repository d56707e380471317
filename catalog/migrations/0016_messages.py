from django.db import migrations, models

import common.wording


def remember_rejected_prices(apps, schema_editor):
    marked = apps.get_model("catalog", "Offer").objects.filter(price_is_wrong=True)
    for pk, price, currency in marked.exclude(price=None).values_list("pk", "price", "currency"):
        marked.filter(pk=pk).update(rejected_price=[f"{price:.4f}", currency])


class Migration(migrations.Migration):
    dependencies = [("catalog", "0015_records_and_families")]

    operations = [
        migrations.AddField("import", "was_interrupted", models.BooleanField(db_default=False, default=False)),
        migrations.AddField("offer", "rejected_price", models.JSONField(blank=True, null=True)),
        # The columns stay as they are, and SQLite would copy their tables.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("offer", "photo_note", common.wording.MessageField(blank=True)),
                migrations.AlterField(
                    "photosource", "note", common.wording.MessageField(blank=True, help_text="Why there is no photo.")
                ),
            ]
        ),
        migrations.RunPython(remember_rejected_prices, migrations.RunPython.noop),
    ]
