from django.db import migrations

JUDGED = ("decision_id", "left_id", "right_id", "same", "identity", "were_together", "audited_probability")
ASKED = ("left_id", "right_id", "reopened", "vetoed", "audited_probability")


def displacement_of(apps, receipt):
    """A receipt has lists of the values above. A judgement's end in a receipt of its own."""
    if not receipt or not (receipt["set_aside"] or receipt["questions"]):
        return None
    displacement = apps.get_model("matcher", "Displacement").objects.create()
    for *values, earlier in receipt["set_aside"]:
        displacement.judgements.create(
            **dict(zip(JUDGED, values, strict=True)), displaced=displacement_of(apps, earlier)
        )
    for values in receipt["questions"]:
        displacement.questions.create(**dict(zip(ASKED, values, strict=True)))
    return displacement


def read_receipts(apps, schema_editor):
    judgements = apps.get_model("matcher", "Judgement").objects
    for pk, receipt in list(judgements.filter(receipt__isnull=False).values_list("pk", "receipt")):
        judgements.filter(pk=pk).update(displaced=displacement_of(apps, receipt))
    if schema_editor.connection.vendor == "postgresql":
        # It alters no table while checks are pending.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("matcher", "0010_displacements")]

    operations = [
        migrations.RunPython(read_receipts),
        migrations.RemoveField("judgement", "receipt"),
    ]
