"""The tables stay as they are, and `feeds` takes them over."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("partners", "0007_undoing_appeals")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel("ColumnMapping"),
                migrations.DeleteModel("Upload"),
            ]
        )
    ]
