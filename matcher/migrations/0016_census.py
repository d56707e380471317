from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('matcher', '0015_scored_answers'),
    ]

    operations = [
        migrations.AddField(
            model_name='catalogstate',
            name='census',
            field=models.JSONField(default=dict),
        ),
    ]
