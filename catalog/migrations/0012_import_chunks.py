"""New names in the code. The table stays as it is."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("catalog", "0011_causes_of_moves")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterModelTable("ImportPart", "catalog_importpart"),
                migrations.RenameModel("ImportPart", "ImportChunk"),
                migrations.AlterField(
                    "ImportChunk",
                    "record",
                    models.ForeignKey("catalog.import", models.CASCADE, related_name="chunks"),
                ),
            ]
        )
    ]
