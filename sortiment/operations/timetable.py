from datetime import datetime, timedelta

from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Min
from django.utils import timezone

from jobs.models import Job

CLEAN_UP_JOB = "clean-up"
CLEAN_UP_EVERY = timedelta(days=1)


def database_created_at() -> datetime:
    first = MigrationRecorder.Migration.objects.aggregate(at=Min("applied"))["at"]
    return first or timezone.now()


def is_clean_up_due() -> bool:
    since = timezone.now() - CLEAN_UP_EVERY
    done = Job.objects.filter(kind=CLEAN_UP_JOB, status=Job.Status.DONE, finished_at__gt=since)
    return not done.exists() and database_created_at() < since
