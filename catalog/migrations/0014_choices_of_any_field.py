from django.db import migrations, models


def name_the_fields(apps, schema_editor):
    apps.get_model("catalog", "Choice").objects.exclude(photo=None).update(field="photo")


class Migration(migrations.Migration):
    dependencies = [("catalog", "0013_large_catalog_reads")]

    operations = [
        migrations.RenameField("choice", "title", "value"),
        migrations.AddField("choice", "field", models.CharField(default="title", max_length=200)),
        migrations.RunPython(name_the_fields, migrations.RunPython.noop),
    ]
