"""Takes over two tables that the migrations of `partners` have made."""

import django.db.models.deletion
import django.utils.timezone
import feeds.models
import jobs.tracing
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0010_held_news_topic'),
        ('partners', '0008_uploads_leave'),
    ]

    models_taken_over = [
        migrations.CreateModel(
            name='ColumnMapping',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fields', models.JSONField(default=dict)),
                ('seller', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='column_mapping', to='catalog.seller')),
            ],
            options={
                'db_table': 'partners_columnmapping',
            },
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('kind', models.CharField(choices=[('offers', 'Offers'), ('groups', 'Groups')], default='offers', max_length=10)),
                ('file_name', models.CharField(max_length=200)),
                ('file', models.FileField(blank=True, upload_to=feeds.models.stored_name)),
                ('size', models.BigIntegerField(db_default=0, default=0)),
                ('mode', models.CharField(choices=[('merge', 'Merge'), ('update', 'Update'), ('replace', 'Replace')], default='merge', max_length=10)),
                ('dry_run', models.BooleanField(default=False)),
                ('mapping', models.JSONField(blank=True, null=True)),
                ('withdrawals_confirmed', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('importing', 'Importing'), ('done', 'Done'), ('checked', 'Checked'), ('held', 'Held'), ('refused', 'Refused'), ('failed', 'Failed'), ('cancelled', 'Cancelled'), ('reverted', 'Reverted')], db_index=True, default='waiting', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('report', models.JSONField(blank=True, null=True)),
                ('long_report', models.FileField(blank=True, upload_to='')),
                ('error', models.TextField(blank=True)),
                ('request_id', models.CharField(blank=True, db_default='', default=jobs.tracing.current_request_id, max_length=64)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('arrived_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('expires_at', models.DateTimeField(blank=True, db_index=True, null=True)),
                ('seller', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='uploads', to='catalog.seller')),
            ],
            options={
                'db_table': 'partners_upload',
            },
        ),
    ]

    operations = [migrations.SeparateDatabaseAndState(state_operations=models_taken_over)]
