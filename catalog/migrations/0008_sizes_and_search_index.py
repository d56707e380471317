from contextlib import suppress

from django.db import DatabaseError, migrations, transaction

SIZES = """
UPDATE catalog_product SET size = held.size
FROM (
    SELECT product_id, COUNT(*) AS size FROM catalog_offer GROUP BY product_id HAVING COUNT(*) > 1
) AS held
WHERE catalog_product.id = held.product_id
"""


def index_texts(apps, editor):
    if editor.connection.vendor != "postgresql":
        return
    editor.execute("INSERT INTO catalog_searchtext SELECT id, search_text FROM catalog_offer")
    # The database's owner may add this extension. Without it, a search reads the whole table.
    with suppress(DatabaseError), transaction.atomic(using=editor.connection.alias):
        editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        editor.execute(
            "CREATE INDEX texts_by_trigram ON catalog_searchtext USING gin (text gin_trgm_ops) "
            "WITH (gin_pending_list_limit = 512)"
        )
    editor.execute("ANALYZE catalog_searchtext, catalog_product")


def forget_texts(apps, editor):
    editor.execute("DROP INDEX IF EXISTS texts_by_trigram")
    editor.execute("DELETE FROM catalog_searchtext")


class Migration(migrations.Migration):
    dependencies = (("catalog", "0007_large_catalogs"),)

    operations = (
        migrations.RunSQL(SIZES, migrations.RunSQL.noop),
        migrations.RunPython(index_texts, forget_texts, hints={"new_databases_too": True}),
    )
