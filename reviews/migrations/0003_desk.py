from django.db import migrations, models


def mark_answers_given_at_the_desk(apps, schema_editor):
    given = apps.get_model("reviews", "Decision").objects.filter(source__in=("curator", "second"))
    given.exclude(verdict="undone").exclude(detail__has_key="by_hand").update(at_desk=True)


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_filter_indexes")]

    operations = [
        migrations.AddField(
            model_name="decision",
            name="at_desk",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="reviewitem",
            name="cancellations",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
        migrations.RunPython(mark_answers_given_at_the_desk, migrations.RunPython.noop),
    ]
