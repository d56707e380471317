import common.wording
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('jobs', '0005_room_for_a_job'),
    ]

    operations = [
        migrations.AlterField(
            model_name='job',
            name='error',
            field=common.wording.MessageField(blank=True),
        ),
        migrations.AlterField(
            model_name='job',
            name='note',
            field=common.wording.MessageField(blank=True),
        ),
        migrations.AlterField(
            model_name='job',
            name='stage',
            field=common.wording.MessageField(blank=True),
        ),
    ]
