import django.db.models.deletion
import django.utils.timezone
import partners.models
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('catalog', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.UUIDField(default=uuid.uuid4, unique=True)),
                ('file_name', models.CharField(max_length=200)),
                ('file', models.FileField(blank=True, upload_to=partners.models.stored_name)),
                ('status', models.CharField(choices=[('waiting', 'Waiting'), ('importing', 'Importing'), ('done', 'Done'), ('refused', 'Refused'), ('failed', 'Failed')], db_index=True, default='waiting', max_length=10)),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('report', models.JSONField(blank=True, null=True)),
                ('error', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(blank=True, null=True)),
                ('seller', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='uploads', to='catalog.seller')),
            ],
        ),
    ]
