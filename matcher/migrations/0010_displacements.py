from django.db import migrations, models


def key():
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def pair():
    return [
        ("left", models.ForeignKey("catalog.offer", models.CASCADE, db_index=False, related_name="+")),
        ("right", models.ForeignKey("catalog.offer", models.CASCADE, related_name="+")),
    ]


def displaced():
    return models.ForeignKey(
        "matcher.displacement", models.PROTECT, db_index=False, null=True, related_name="+"
    )


def part_of(name):
    return models.ForeignKey("matcher.displacement", models.CASCADE, related_name=name)


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0010_held_news_topic"),
        ("matcher", "0009_identity"),
        ("reviews", "0003_desk"),
    ]

    operations = [
        migrations.CreateModel("Displacement", [("id", key())]),
        migrations.CreateModel(
            "DisplacedJudgement",
            [
                ("id", key()),
                *pair(),
                ("same", models.BooleanField()),
                ("identity", models.JSONField()),
                ("were_together", models.BooleanField()),
                ("audited_probability", models.FloatField(null=True)),
                ("displaced", displaced()),
                ("displacement", part_of("judgements")),
                ("decision", models.ForeignKey("reviews.decision", models.PROTECT, related_name="+")),
            ],
        ),
        migrations.CreateModel(
            "DisplacedQuestion",
            [
                ("id", key()),
                *pair(),
                ("reopened", models.BooleanField()),
                ("vetoed", models.BooleanField()),
                ("audited_probability", models.FloatField(null=True)),
                ("displacement", part_of("questions")),
            ],
        ),
        migrations.RenameField("judgement", "displaced", "receipt"),
        migrations.AddField("judgement", "displaced", displaced()),
        migrations.AlterField(
            "merge",
            "answer",
            models.ForeignKey("reviews.decision", models.PROTECT, null=True, related_name="+"),
        ),
        migrations.RemoveIndex("question", "special_questions"),
        migrations.RenameField("question", "held", "vetoed"),
        migrations.AddIndex(
            "question",
            models.Index(
                fields=["id"],
                condition=models.Q(vetoed=True)
                | models.Q(reopened=True)
                | models.Q(audited_probability__isnull=False),
                name="special_questions",
            ),
        ),
    ]
