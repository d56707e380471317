from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("recall", "0002_termblock")]

    operations = [
        migrations.RenameField("build", "figures", "metrics"),
    ]
