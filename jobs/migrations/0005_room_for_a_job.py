from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0004_celery_distributes'),
    ]

    operations = [
        migrations.AddField(
            model_name='job',
            name='needs_bytes',
            field=models.PositiveBigIntegerField(db_default=0, default=0),
        ),
    ]
