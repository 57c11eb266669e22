"""Django's settings. Reading them touches no file; docs/server.md lists the variables."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

from backend.core.data_folder import data_folder
from hemolux import __version__

DATA_DIR = data_folder()
WEB_DIR = Path(__file__).parent / "web"
# `hemolux-server` supplies the data folder's secret. Other importers get a throwaway one.
SECRET_KEY = os.environ.get("HEMOLUX_SECRET_KEY") or secrets.token_urlsafe()

# Where users reach the server, when that is through a reverse proxy.
PUBLIC_URL = os.environ.get("HEMOLUX_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_NAME = "hemolux_login"

MAX_BODY_BYTES = DATA_UPLOAD_MAX_MEMORY_SIZE = 16 << 20
MAX_MODEL_BYTES = 128 << 20

# A running job that has been silent this long has lost its worker.
JOB_SILENCE_SECONDS = float(os.environ.get("HEMOLUX_JOB_SILENCE_SECONDS", "30"))
BROKER_PATH = DATA_DIR / "broker.sqlite3"
# A full channel drops messages, and a page on a stalled link gets 15 a second, answers among them.
CHANNEL_LAYERS = {
    "default": {"BACKEND": "channels.layers.InMemoryChannelLayer", "CONFIG": {"capacity": 1000}}
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "backend.accounts",
    "backend.jobs",
    "backend.microscopes",
    "backend.slides",
    "backend.reconstructions",
    "backend.labels",
    "backend.registry",
    "backend.analysis",
    "backend.pictures",
    "backend.reviews",
    "backend.reports",
    "backend.fleet",
    "backend.gateway",
    "backend.serving",
]
MIDDLEWARE = [
    "backend.core.guards.safe_headers",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "backend.accounts.cookies.keep_cookie_on_refusal",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
ROOT_URLCONF = "backend.urls"
APPEND_SLASH = False
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fr", "Français")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "hemolux.sqlite3",
        "OPTIONS": {
            # A deferred transaction that reads and then writes fails at once if another wrote.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            # FULL syncs every commit, so that an acknowledgement outlives a power cut.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_ROOT = WEB_DIR if WEB_DIR.is_dir() else None
# Vite puts a hash of the content in these names.
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/assets/"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "backend.accounts.authentication.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["backend.accounts.blindness.SignedInAndNotBlind"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["backend.core.api.JsonParser"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "backend.core.api.IgnoreAccept",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "backend.core.api.Pagination",
    "DEFAULT_SCHEMA_CLASS": "backend.core.schema.SchemaWithErrors",
    "EXCEPTION_HANDLER": "backend.core.error_responses.handle_exception",
    # Uvicorn has already resolved the client's address, from a proxy on loopback alone.
    "NUM_PROXIES": 0,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Hemolux",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "ENUM_NAME_OVERRIDES": {
        "Role": "backend.accounts.models.Role",
        "Queue": "backend.jobs.models.Queue",
        "JobState": "backend.jobs.models.JobState",
        "FileState": "backend.slides.models.FileState",
        "Verdict": "backend.labels.models.Verdict",
        "MarkKind": "backend.labels.models.MarkKind",
        "ClassKind": "backend.labels.models.ClassKind",
        "LabelSource": "backend.labels.models.LabelSource",
        "RolloutState": "backend.fleet.standing.RolloutState",
        "ReportStatus": "backend.reports.models.ReportStatus",
        "FieldState": "backend.analysis.models.FieldState",
        "SlideState": "backend.analysis.states.SlideState",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
