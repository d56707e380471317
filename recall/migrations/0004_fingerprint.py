from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("recall", "0003_metrics")]

    operations = [
        migrations.RenameField("build", "grounds", "fingerprint"),
    ]
