from django.db import migrations, models


class Migration(migrations.Migration):
    """New names for a model and a field. Their tables stay as they are."""

    dependencies = [("modelstore", "0004_metrics")]

    operations = [
        migrations.AlterModelTable("hold", "modelstore_hold"),
        migrations.RenameModel("Hold", "Pin"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameField("modelversion", "pins", "parts"),
                migrations.AlterField(
                    "modelversion",
                    "parts",
                    models.ManyToManyField(
                        db_table="modelstore_modelversion_pins",
                        related_name="part_of",
                        to="modelstore.modelversion",
                    ),
                ),
            ]
        ),
    ]
