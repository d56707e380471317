from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('anomalies', '0001_initial'),
        ('catalog', '0013_large_catalog_reads'),
    ]

    operations = [
        migrations.AddIndex(
            model_name='assessment',
            index=models.Index(fields=['-typicality', 'offer'], name='most_typical_first'),
        ),
    ]
