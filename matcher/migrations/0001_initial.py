import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('catalog', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='CatalogState',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('networks', models.PositiveBigIntegerField(null=True)),
                ('scored_under', models.CharField(blank=True, max_length=64)),
                ('titles_under', models.JSONField(default=list)),
                ('grouped_under', models.CharField(blank=True, max_length=64)),
                ('relisting', models.JSONField(default=dict)),
                ('automation', models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name='Bystanders',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('judged_left', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
                ('judged_right', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
                ('left', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
                ('right', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
            ],
        ),
        migrations.CreateModel(
            name='OfferState',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.PositiveIntegerField()),
                ('text_digest', models.CharField(max_length=32)),
                ('goods', models.JSONField()),
                ('grouped', models.BooleanField(db_index=True)),
                ('withdrawn', models.BooleanField(db_default=False, default=False)),
                ('offer', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='match_state', to='catalog.offer')),
            ],
        ),
        migrations.CreateModel(
            name='Judgement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('same', models.BooleanField()),
                ('goods', models.JSONField()),
                ('were_together', models.BooleanField()),
                ('audited_probability', models.FloatField(null=True)),
                ('displaced', models.JSONField(null=True)),
                ('left', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
                ('right', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
            ],
            options={
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('left', 'right'), name='one_judgement')],
            },
        ),
        migrations.CreateModel(
            name='Pair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', models.FloatField()),
                ('photo', models.FloatField(null=True)),
                ('photo_cosine', models.FloatField(null=True)),
                ('inliers', models.FloatField(null=True)),
                ('joint', models.FloatField(null=True)),
                ('evidence', models.FloatField()),
                ('correction', models.FloatField()),
                ('rivalry', models.FloatField()),
                ('conflict', models.PositiveSmallIntegerField()),
                ('probability', models.FloatField()),
                ('left', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
                ('right', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
            ],
            options={
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('left', 'right'), name='one_pair')],
            },
        ),
        migrations.CreateModel(
            name='Question',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('reopened', models.BooleanField(default=False)),
                ('held', models.BooleanField(default=False)),
                ('audited_probability', models.FloatField(null=True)),
                ('left', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
                ('right', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.offer')),
            ],
            options={
                'abstract': False,
                'constraints': [models.UniqueConstraint(fields=('left', 'right'), name='one_question')],
            },
        ),
    ]
