import common.wording
from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('modelstore', '0005_pins'),
    ]

    operations = [
        migrations.AlterField(
            model_name='modelversion',
            name='refusal',
            field=common.wording.MessageField(blank=True),
        ),
    ]
