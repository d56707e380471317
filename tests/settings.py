"""The real settings, in a scratch home and with a queue that no worker reads."""

import atexit
import os
import shutil
import tempfile

os.environ["SORTIMENT_HOME"] = tempfile.mkdtemp(prefix="sortiment-tests-")
atexit.register(shutil.rmtree, os.environ["SORTIMENT_HOME"], ignore_errors=True)
os.environ.pop("SORTIMENT_STORAGE", None)
os.environ["SORTIMENT_SENTENCE_ENCODER"] = "none"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

from sortiment.config.connections import broker_url
from sortiment.settings import *  # noqa: F403
from sortiment.settings import DATABASES, HOME

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads meet the same locking as they do in real use.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}

BROKER_URL = broker_url("", home=HOME)
COUNTERS_URL = ""
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
