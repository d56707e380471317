from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("console", "0004_estimates")]

    operations = [
        migrations.RenameField("census", "figures", "metrics"),
        migrations.RenameField("shadowreport", "figures", "metrics"),
    ]
