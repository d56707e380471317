from django.db import models

from catalog.models import Photo
from engines.versions.models import ModelVersion


class PhotoPrint(models.Model):
    """What is read from a photo without any model."""

    photo = models.OneToOneField(Photo, models.CASCADE, related_name="print")
    look = models.CharField(max_length=64, blank=True, db_index=True)
    # Null until the matcher first compares the photo.
    keypoints = models.BinaryField(null=True)
    # Blank, or shown for many different products: it says nothing about any of them.
    placeholder = models.BooleanField()

    def __str__(self) -> str:
        return f"print of photo {self.photo_id}"


class PhotoFeatures(models.Model):
    """What a backbone's frozen stem made of a photo, in 16-bit floats. Any may be deleted."""

    photo = models.OneToOneField(Photo, models.CASCADE, related_name="+")
    stem = models.CharField(max_length=64, help_text="The fingerprint of its weights.")
    features = models.BinaryField()

    def __str__(self) -> str:
        return f"features of photo {self.photo_id}"


class PhotoVector(models.Model):
    """A photo as one version of an encoder sees it, in 16-bit floats."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+", db_index=False)
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="+")
    vector = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("version", "photo"), name="encoded_once"),)

    def __str__(self) -> str:
        return f"vector of photo {self.photo_id}"


class Meaning(models.Model):
    """A title as a sentence encoder sees it, in a byte for each dimension. Any may be deleted."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+", db_index=False)
    key = models.BigIntegerField(help_text="A hash of the title's words.")
    vector = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=("version", "key"), name="read_once"),)

    def __str__(self) -> str:
        return f"meaning {self.key}"
