from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("matcher", "0008_waiting_questions")]

    operations = [
        migrations.RenameField("offerstate", "goods", "identity"),
        migrations.RenameField("judgement", "goods", "identity"),
    ]
