import common.wording
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('partners', '0009_webhooks_of_the_platform'),
    ]

    operations = [
        migrations.AlterField(
            model_name='appeal',
            name='outcome',
            field=common.wording.MessageField(blank=True),
        ),
        migrations.AlterField(
            model_name='webhook',
            name='disabled_reason',
            field=common.wording.MessageField(blank=True),
        ),
        migrations.AlterField(
            model_name='webhookattempt',
            name='error',
            field=common.wording.MessageField(blank=True),
        ),
        migrations.AlterField(
            model_name='webhookdelivery',
            name='last_error',
            field=common.wording.MessageField(blank=True),
        ),
    ]
