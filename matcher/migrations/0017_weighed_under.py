from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('matcher', '0016_census'),
    ]

    operations = [
        migrations.AddField(
            model_name='catalogstate',
            name='weighed_under',
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
