import catalog.models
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
            name='Photo',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sha256', models.CharField(max_length=64, unique=True)),
                ('width', models.PositiveSmallIntegerField()),
                ('height', models.PositiveSmallIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='Seller',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200, unique=True)),
                ('is_own', models.BooleanField(default=False, help_text='The shop itself, not a partner.')),
            ],
            options={
                'ordering': ('name',),
            },
        ),
        migrations.CreateModel(
            name='Category',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=600)),
                ('path', models.CharField(max_length=600, unique=True)),
                ('parent', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='children', to='catalog.category')),
            ],
            options={
                'verbose_name_plural': 'categories',
                'ordering': ('path',),
            },
        ),
        migrations.CreateModel(
            name='Offer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('external_id', models.CharField(max_length=200)),
                ('title', models.CharField(max_length=1000)),
                ('description', models.TextField(blank=True)),
                ('brand', models.TextField(blank=True)),
                ('gtin', models.CharField(blank=True, max_length=14)),
                ('mpn', models.TextField(blank=True)),
                ('price', models.DecimalField(blank=True, decimal_places=4, max_digits=15, null=True)),
                ('currency', models.CharField(blank=True, max_length=3)),
                ('product_type', models.TextField(blank=True)),
                ('image_link', models.TextField(blank=True)),
                ('available', models.BooleanField(default=True)),
                ('condition', models.CharField(blank=True, choices=[('new', 'New'), ('refurbished', 'Refurbished'), ('used', 'Used'), ('other', 'Other')], max_length=16)),
                ('shipping_price', models.DecimalField(blank=True, decimal_places=4, max_digits=15, null=True)),
                ('delivery_days', models.PositiveSmallIntegerField(blank=True, null=True)),
                ('item_group_id', models.TextField(blank=True)),
                ('product_kind', models.TextField(blank=True)),
                ('tags', models.JSONField(blank=True, default=list)),
                ('attributes', models.JSONField(blank=True, default=dict)),
                ('sent', models.JSONField(blank=True, default=dict)),
                ('digest', models.CharField(blank=True, max_length=32)),
                ('search_text', models.TextField(blank=True)),
                ('revision', models.PositiveIntegerField(default=1)),
                ('repricings', models.PositiveIntegerField(db_default=0, default=0)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('withdrawn_at', models.DateTimeField(blank=True, null=True)),
                ('set_at', models.DateTimeField(blank=True, null=True)),
                ('patched_at', models.JSONField(blank=True, null=True)),
                ('photo_note', models.TextField(blank=True)),
                ('photo_is_wrong', models.BooleanField(db_default=False, default=False)),
                ('price_is_wrong', models.BooleanField(db_default=False, default=False)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='offers', to='catalog.category')),
                ('corrected_category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.category')),
                ('sent_category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.category')),
                ('photo', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='offers', to='catalog.photo')),
                ('rejected_photo', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.photo')),
            ],
        ),
        migrations.CreateModel(
            name='Choice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(blank=True, max_length=1000)),
                ('search_text', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('ended_at', models.DateTimeField(blank=True, null=True)),
                ('curator', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('ended_by', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('offer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='choices', to='catalog.offer')),
                ('photo', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.photo')),
            ],
        ),
        migrations.CreateModel(
            name='PhotoSource',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=32, unique=True)),
                ('address', models.TextField()),
                ('host', models.CharField(blank=True, max_length=200)),
                ('note', models.TextField(blank=True, help_text='Why there is no photo.')),
                ('attempts', models.PositiveSmallIntegerField(default=0)),
                ('due_at', models.DateTimeField(blank=True, db_index=True, help_text='When to fetch it. Empty once settled.', null=True)),
                ('photo', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='sources', to='catalog.photo')),
            ],
        ),
        migrations.CreateModel(
            name='OfferPhoto',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('position', models.PositiveSmallIntegerField()),
                ('offer', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='photo_links', to='catalog.offer')),
                ('source', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='links', to='catalog.photosource')),
            ],
            options={
                'ordering': ('position',),
            },
        ),
        migrations.CreateModel(
            name='Policy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=50)),
                ('value', models.TextField(blank=True)),
                ('updated_at', models.DateTimeField(auto_now=True)),
                ('category', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='policies', to='catalog.category')),
            ],
            options={
                'verbose_name_plural': 'policies',
            },
        ),
        migrations.CreateModel(
            name='PolicyChange',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=50)),
                ('before', models.TextField(blank=True)),
                ('after', models.TextField(blank=True)),
                ('author', models.TextField(blank=True)),
                ('origin', models.CharField(choices=[('thresholds', 'Thresholds'), ('policies', 'Policies'), ('command', 'Command'), ('revert', 'Revert')], max_length=10)),
                ('made_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('category', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='catalog.category')),
            ],
        ),
        migrations.CreateModel(
            name='Product',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('public_id', models.CharField(default=catalog.models.new_public_id, max_length=200, unique=True)),
                ('imported', models.BooleanField(default=False)),
                ('founder', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='founded_products', to='catalog.offer')),
                ('redirect_to', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='redirects', to='catalog.product')),
            ],
        ),
        migrations.AddField(
            model_name='offer',
            name='imported_product',
            field=models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='imported_offers', to='catalog.product'),
        ),
        migrations.AddField(
            model_name='offer',
            name='product',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='offers', to='catalog.product'),
        ),
        migrations.CreateModel(
            name='Move',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(max_length=16)),
                ('reference', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('offer', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='moves', to='catalog.offer')),
                ('from_product', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='moves_out', to='catalog.product')),
                ('to_product', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='moves_in', to='catalog.product')),
            ],
        ),
        migrations.AddField(
            model_name='offer',
            name='seller',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name='offers', to='catalog.seller'),
        ),
        migrations.CreateModel(
            name='CategoryName',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('category', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.category')),
                ('sent_category', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to='catalog.category')),
                ('seller', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='category_names', to='catalog.seller')),
            ],
        ),
        migrations.AddIndex(
            model_name='photosource',
            index=models.Index(fields=['host', 'due_at'], name='photos_due_by_host'),
        ),
        migrations.AddConstraint(
            model_name='offerphoto',
            constraint=models.UniqueConstraint(fields=('offer', 'position'), name='one_photo_per_position'),
        ),
        migrations.AddConstraint(
            model_name='policy',
            constraint=models.UniqueConstraint(fields=('name', 'category'), name='one_policy_per_category'),
        ),
        migrations.AddConstraint(
            model_name='policy',
            constraint=models.UniqueConstraint(condition=models.Q(('category', None)), fields=('name',), name='one_catalog_policy'),
        ),
        migrations.AddConstraint(
            model_name='offer',
            constraint=models.UniqueConstraint(fields=('seller', 'external_id'), name='offer_name_is_unique'),
        ),
        migrations.AddConstraint(
            model_name='categoryname',
            constraint=models.UniqueConstraint(fields=('seller', 'sent_category'), name='name_mapped_once'),
        ),
    ]
