from datetime import timedelta

from django.utils import timezone

from catalog.storage_marks import database_created_at
from jobs.models import Job

CLEAN_UP_JOB = "clean-up"
CLEAN_UP_EVERY = timedelta(days=1)


def is_clean_up_due() -> bool:
    since = timezone.now() - CLEAN_UP_EVERY
    done = Job.objects.filter(kind=CLEAN_UP_JOB, status=Job.Status.DONE, finished_at__gt=since)
    return not done.exists() and database_created_at() < since
