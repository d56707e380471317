import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('catalog', '0001_initial'),
        ('modelstore', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='PhotoPrint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('look', models.CharField(blank=True, db_index=True, max_length=64)),
                ('keypoints', models.BinaryField()),
                ('placeholder', models.BooleanField()),
                ('photo', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='print', to='catalog.photo')),
            ],
        ),
        migrations.CreateModel(
            name='PhotoVector',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('vector', models.BinaryField()),
                ('photo', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.photo')),
                ('version', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='modelstore.modelversion')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('version', 'photo'), name='encoded_once')],
            },
        ),
    ]
