from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("matcher", "0011_read_receipts")]

    operations = [
        migrations.AlterModelTable("bystanders", "matcher_bystanders"),
        migrations.RenameModel("Bystanders", "CannotLink"),
        migrations.AlterModelTable("pin", "matcher_pin"),
        migrations.RenameModel("Pin", "FrozenOffer"),
        migrations.AlterField(
            "frozenoffer",
            "run",
            models.ForeignKey("matcher.run", models.CASCADE, related_name="frozen_offers"),
        ),
    ]
