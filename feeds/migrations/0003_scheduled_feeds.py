import common.wording
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0016_messages'),
        ('feeds', '0002_uploads_from_the_console'),
    ]

    operations = [
        migrations.AddField(
            model_name='upload',
            name='announced',
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name='upload',
            name='header_row',
            field=models.PositiveSmallIntegerField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name='upload',
            name='error',
            field=common.wording.MessageField(blank=True),
        ),
        migrations.AlterField(
            model_name='upload',
            name='mode',
            field=models.CharField(choices=[('merge', 'Merge'), ('update', 'Update'), ('prices', 'Prices'), ('replace', 'Replace')], default='merge', max_length=10),
        ),
        migrations.CreateModel(
            name='ScheduledFeed',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('url', models.TextField()),
                ('mode', models.CharField(choices=[('merge', 'Merge'), ('update', 'Update'), ('prices', 'Prices'), ('replace', 'Replace')], default='merge', max_length=10)),
                ('every_hours', models.PositiveSmallIntegerField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('due_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('fetched_at', models.DateTimeField(blank=True, null=True)),
                ('changed_at', models.DateTimeField(blank=True, null=True)),
                ('conditions', models.JSONField(blank=True, default=dict)),
                ('digest', models.CharField(blank=True, max_length=64)),
                ('error', common.wording.MessageField(blank=True)),
                ('failures', models.PositiveIntegerField(default=0)),
                ('warning', common.wording.MessageField(blank=True)),
                ('seller', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='scheduled_feeds', to='catalog.seller')),
            ],
        ),
        migrations.AddField(
            model_name='upload',
            name='feed',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='uploads', to='feeds.scheduledfeed'),
        ),
    ]
