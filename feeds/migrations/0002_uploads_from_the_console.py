from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("feeds", "0001_initial")]

    operations = [
        migrations.AddField(
            "upload", "from_console", models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            "upload", "default_seller", models.TextField(blank=True, db_default="", default="")
        ),
    ]
