import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Hold',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=50, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ModelVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=50)),
                ('number', models.PositiveIntegerField()),
                ('file_format', models.CharField(max_length=100)),
                ('feature_names', models.JSONField(default=list)),
                ('statistics', models.JSONField(default=dict)),
                ('fingerprint', models.TextField(help_text='Of the training data.')),
                ('figures', models.JSONField(default=dict)),
                ('folder', models.CharField(max_length=200)),
                ('checksums', models.JSONField(default=dict, help_text='SHA-256 by file name.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.CharField(choices=[('candidate', 'Candidate'), ('active', 'Active'), ('retired', 'Retired'), ('refused', 'Refused'), ('rolled back', 'Rolled back')], default='candidate', max_length=20)),
                ('refusal', models.TextField(blank=True)),
                ('activated_at', models.DateTimeField(null=True)),
                ('pins', models.ManyToManyField(related_name='pinned_by', to='modelstore.modelversion')),
                ('replaced', models.ForeignKey(help_text='Where a rollback leads.', null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='modelstore.modelversion')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('kind', 'number'), name='version_number_is_unique'), models.UniqueConstraint(fields=('kind', 'fingerprint'), name='data_is_trained_on_once'), models.UniqueConstraint(condition=models.Q(('status', 'active')), fields=('kind',), name='one_active_version')],
            },
        ),
    ]
