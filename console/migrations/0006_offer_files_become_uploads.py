from uuid import NAMESPACE_URL, uuid4, uuid5

from django.db import migrations


def status_of(sent):
    if sent.finished_at is None:
        return "waiting"
    return "refused" if sent.error else "done"


def make_uploads(apps, schema_editor):
    Upload = apps.get_model("feeds", "Upload")
    Upload.objects.bulk_create(
        Upload(
            # An import that has begun is known by this id, and goes on where it stopped.
            public_id=uuid5(NAMESPACE_URL, sent.file.name) if sent.file else uuid4(),
            from_console=True,
            default_seller=sent.seller,
            file_name=sent.name[:200],
            file=sent.file.name,
            status=status_of(sent),
            attempts=sent.attempts,
            report=sent.report or None,
            error=sent.error,
            request_id="",
            created_at=sent.created_at,
            arrived_at=sent.created_at,
            finished_at=sent.finished_at,
        )
        for sent in apps.get_model("console", "OfferFile").objects.order_by("pk")
    )
    apps.get_model("jobs", "Job").objects.filter(kind="offer-files").update(kind="uploads")


class Migration(migrations.Migration):
    dependencies = [
        ("console", "0005_metrics"),
        ("feeds", "0002_uploads_from_the_console"),
        ("jobs", "0003_request_ids"),
    ]

    operations = [
        migrations.RunPython(make_uploads, migrations.RunPython.noop),
        migrations.DeleteModel("OfferFile"),
    ]
