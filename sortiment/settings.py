"""Settings. `config/options.py` defines the environment variables that change them."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from sortiment.config import options
from sortiment.config.connections import broker_url, database_settings
from sortiment.config.home import open_home
from sortiment.config.storage import files_folder, secret_key, storage_settings

django_stubs_ext.monkeypatch()

HOME = open_home()
# The wheel carries templates and static files inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DEBUG = False
SECRET_KEY = secret_key(home=HOME)
SYNTHETIC_SAMPLE = environ.Env().bool("SORTIMENT_SYNTHETIC_SAMPLE", False)

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "drf_spectacular_sidecar",
    "jobs",
    "access",
    "catalog",
    "feeds",
    "engines.versions",
    "publishing",
    "reviews",
    "engines.encoders",
    "engines.runs",
    "anomalies",
    "matcher",
    "recall",
    "console",
    "partners",
    "sortiment",
]

MIDDLEWARE = [
    "sortiment.ops.requests.observe_requests",
    "django.middleware.security.SecurityMiddleware",
    "access.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "access.busy.BusyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "access.preferences.PageLanguageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "console.sign_on.middleware.StillAllowedMiddleware",
    "access.middleware.SignInRequiredMiddleware",
    "access.middleware.SecondFactorMiddleware",
    "access.repeats.RepeatedFormMiddleware",
    "reviews.departments.DepartmentsMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "sortiment.urls"
TIME_ZONE = options.TIME_ZONE.read()
COUNTRY = options.COUNTRY.read().upper()
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt-br", "Português")]
LANGUAGE_COOKIE_NAME = "sortiment_language"
LOCALE_PATHS = [_PACKAGE / "locale"]
FORMAT_MODULE_PATH = "sortiment.formats"

# Data

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": database_settings(options.DATABASE_URL.read(), home=HOME)}

MEDIA_ROOT = files_folder(home=HOME)
STORAGES = {
    "default": storage_settings(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

# Background work

BROKER_URL = broker_url(options.REDIS_URL.read(), home=HOME)

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["console.templatetags.wording"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # serves the files where they lie, with no collectstatic step

# Access

_public = urlsplit(options.PUBLIC_URL.read())
BEHIND_PROXY = bool(_public.hostname)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _public.hostname:
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
    if _public.scheme == "https":
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
        SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
        SECURE_REDIRECT_EXEMPT = ["^(health|ready|metrics)$"]  # asked from behind the proxy
        SECURE_HSTS_SECONDS = 365 * 86_400
        SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

PRIVATE_HOSTS = options.hosts(options.PRIVATE_HOSTS.read())
FEED_PRIVATE_HOSTS = options.hosts(options.FEED_PRIVATE_HOSTS.read())
WEBHOOK_PRIVATE_HOSTS = options.hosts(options.WEBHOOK_PRIVATE_HOSTS.read())

PHOTO_BACKBONE = options.PHOTO_BACKBONE.read()
SENTENCE_ENCODER = options.SENTENCE_ENCODER.read()
PHOTO_TRAINING_BUDGET = int(options.PHOTO_TRAINING_BUDGET.read() or 0)

# Cookies ignore the port, so a demo beside a real installation would otherwise sign its users out.
SESSION_COOKIE_NAME = "sortiment_demo_session" if SYNTHETIC_SAMPLE else "sortiment_session"

AUTH_USER_MODEL = "access.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
CSRF_FAILURE_VIEW = "access.sign_in.views.token_refused"

OIDC_ISSUER = options.OIDC_ISSUER.read()
OIDC_CLIENT_ID = options.OIDC_CLIENT_ID.read()
OIDC_CLIENT_SECRET = options.OIDC_CLIENT_SECRET.read()
OIDC_GRANTS = options.grants(options.OIDC_GROUPS.read())
OIDC_GROUPS_CLAIM = options.OIDC_GROUPS_CLAIM.read()
OIDC_SCOPES = options.OIDC_SCOPES.read().replace(",", " ").split()
STAFF_PASSWORDS = options.STAFF_PASSWORDS.read().lower() == "on"
if OIDC_ISSUER and not (OIDC_CLIENT_ID and OIDC_CLIENT_SECRET and OIDC_GRANTS):
    raise ImproperlyConfigured(
        "With SORTIMENT_OIDC_ISSUER, set SORTIMENT_OIDC_CLIENT_ID, SORTIMENT_OIDC_CLIENT_SECRET "
        "and SORTIMENT_OIDC_GROUPS too."
    )
if not (STAFF_PASSWORDS or OIDC_ISSUER):
    raise ImproperlyConfigured("SORTIMENT_STAFF_PASSWORDS=off needs SORTIMENT_OIDC_ISSUER.")

SECOND_FACTOR = options.SECOND_FACTOR.read().lower()
OTP_TOTP_ISSUER = "Sortiment"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "access.sign_in.throttling.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_CALLABLE = "access.sign_in.views.locked_out"

COUNTERS_URL = options.REDIS_URL.read()
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["access.api.base.BearerKeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["access.api.base.HasSellerKey"],
    "DEFAULT_THROTTLE_CLASSES": ["access.api.base.SellerRateThrottle"],
    "DEFAULT_THROTTLE_RATES": {
        "seller": options.API_RATE.read(),
        "storefront": options.STOREFRONT_RATE.read(),
        "platform": options.PLATFORM_RATE.read(),
    },
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "EXCEPTION_HANDLER": "sortiment.problems.handle_exception",
    "DEFAULT_SCHEMA_CLASS": "access.api.openapi.OperationSchema",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Sortiment API",
    "DESCRIPTION": "Sellers send offers and see what became of them. "
    "The storefront posts events and asks what to show. "
    "The platform sends offers and groups for all sellers, and can act for any one. "
    "Each has its own kind of key.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "COMPONENT_SPLIT_PATCH": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
    "TAGS": [
        {"name": name}
        for name in (
            "Uploads",
            "Offers",
            "Products",
            "Appeals",
            "Webhooks",
            "Platform",
            "Storefront",
        )
    ],
}

METRICS_TOKEN = options.METRICS_TOKEN.read()

LOG_FORMAT = options.LOG_FORMAT.read().lower()
_log_level = options.LOG_LEVEL.read().upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"()": "sortiment.config.logs.TextFormatter"},
        "json": {"()": "sortiment.config.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["stderr"], "level": _log_level},
    "loggers": {
        "axes": {"level": "ERROR"},
        # At INFO it reports every wake-up and sweep.
        "celery": {"level": "WARNING" if _log_level == "INFO" else "NOTSET"},
        "multiprocessing": {"handlers": ["stderr"], "propagate": False},  # a pool's process died
        "django": {"level": "ERROR"},
        "requests_hardened": {"level": "ERROR"},  # a refused address is noted on its offer
        # A request under an unknown host name is answered with 400, and is no fault of ours.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
