from django.db import migrations


def rename_requests(apps, schema_editor):
    jobs = apps.get_model("jobs", "Job").objects
    jobs.filter(payload__has_key="afresh").update(payload={"force": True})


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_request_ids")]

    operations = [
        migrations.DeleteModel("Part"),
        migrations.DeleteModel("Worker"),
        migrations.RunPython(rename_requests),
    ]
