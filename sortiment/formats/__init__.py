"""How pages write dates. Django's long and short names give one format, which states its zone."""

from django.utils import timezone

# Zones without letters of their own, such as São Paulo's, are called "-03".
ZONE = "T" if timezone.localtime().strftime("%Z").isalpha() else r"\U\T\CT"
