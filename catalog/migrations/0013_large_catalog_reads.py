import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0012_import_chunks'),
    ]

    operations = [
        migrations.AlterField(
            model_name='offer',
            name='sent_category',
            field=models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.category'),
        ),
        migrations.AddIndex(
            model_name='offer',
            index=models.Index(fields=['sent_category', 'seller'], name='senders_of_categories'),
        ),
        migrations.AddIndex(
            model_name='offer',
            index=models.Index(condition=models.Q(('withdrawn_at__isnull', False)), fields=['seller', 'external_id'], name='withdrawn_offers'),
        ),
        migrations.AddIndex(
            model_name='offer',
            index=models.Index(condition=models.Q(('photo_is_wrong', True), ('price_is_wrong', True), _connector='OR'), fields=['seller'], name='marked_offers'),
        ),
    ]
