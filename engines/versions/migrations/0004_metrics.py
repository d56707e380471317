from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("modelstore", "0003_outdated_versions")]

    operations = [
        migrations.RenameField("modelversion", "figures", "metrics"),
    ]
