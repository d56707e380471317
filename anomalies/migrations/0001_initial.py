import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('catalog', '0001_initial'),
        ('reviews', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Assessment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('content_revision', models.PositiveIntegerField(default=0)),
                ('scored_under', models.CharField(max_length=64)),
                ('suspicion', models.FloatField(db_index=True)),
                ('reason', models.CharField(choices=[('category', 'Wrong category'), ('photo', 'Photo and title disagree'), ('price', 'Price off by a factor'), ('unfiled', 'No category')], max_length=10)),
                ('ensemble', models.FloatField()),
                ('typicality', models.FloatField()),
                ('suggestions', models.JSONField()),
                ('evidence', models.JSONField()),
                ('price_factor', models.FloatField(null=True)),
                ('price_against_product', models.BooleanField()),
                ('expected_price_gap', models.FloatField(default=0)),
                ('offer', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='assessment', to='catalog.offer')),
            ],
        ),
        migrations.CreateModel(
            name='Ruling',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('finding', models.CharField(choices=[('belongs', 'Belongs'), ('reference', 'Reference'), ('move', 'Move'), ('stays', 'Stays'), ('wrong_photo', 'Wrong Photo'), ('wrong_price', 'Wrong Price')], max_length=12)),
                ('evidence', models.JSONField()),
                ('reason', models.CharField(blank=True, choices=[('category', 'Wrong category'), ('photo', 'Photo and title disagree'), ('price', 'Price off by a factor'), ('unfiled', 'No category')], max_length=10)),
                ('title', models.CharField(max_length=1000)),
                ('price', models.DecimalField(decimal_places=4, max_digits=15, null=True)),
                ('before', models.JSONField(default=dict)),
                ('category', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.category')),
                ('decision', models.OneToOneField(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='reviews.decision')),
                ('offer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rulings', to='catalog.offer')),
                ('photo', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.photo')),
            ],
        ),
    ]
