import django.db.models.deletion
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('catalog', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Build',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('file', models.CharField(max_length=200)),
                ('checksum', models.CharField(max_length=64)),
                ('catalog', models.CharField(max_length=64)),
                ('grounds', models.CharField(max_length=64)),
                ('figures', models.JSONField(default=dict)),
                ('built_at', models.DateTimeField()),
                ('stamp', models.UUIDField(default=uuid.uuid4, help_text='Changes with whatever changes an answer.')),
            ],
        ),
        migrations.CreateModel(
            name='Shopper',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name='Relation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('head', models.CharField(max_length=200)),
                ('relation', models.CharField(max_length=200)),
                ('tail', models.CharField(max_length=200)),
                ('weight', models.FloatField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('head', 'relation', 'tail'), name='one_weight_each')],
            },
        ),
        migrations.CreateModel(
            name='ShopperEvent',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('action', models.CharField(choices=[('view', 'viewed'), ('click', 'clicked'), ('cart', 'put in the cart'), ('purchase', 'bought')], max_length=10)),
                ('at', models.BigIntegerField(help_text='Microseconds since 1970. The key orders equal times.')),
                ('offer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='shopper_events', to='catalog.offer')),
                ('shopper', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='events', to='recall.shopper')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('shopper', 'at', 'offer', 'action'), name='event_is_stored_once')],
            },
        ),
    ]
