from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('matcher', '0012_frozen_offers'),
    ]

    operations = [
        migrations.AlterField(
            model_name='pair',
            name='text',
            field=models.FloatField(null=True),
        ),
    ]
