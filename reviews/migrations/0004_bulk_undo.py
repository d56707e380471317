from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0003_desk")]

    operations = [
        migrations.AlterModelTable("retraction", "reviews_retraction"),
        migrations.RenameModel("Retraction", "BulkUndo"),
        migrations.AlterField(
            "bulkundo",
            "person",
            models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="bulk_undos"),
        ),
    ]
