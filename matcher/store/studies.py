"""What a training found out about its pairs, kept so that the next ones need not compare them.

It is a replaceable file, and no part of a version: without it, the catalog is studied again.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self
from uuid import uuid4
from zipfile import BadZipFile

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from catalog.models import Offer
from common.arrays import (
    Arrays,
    Flags,
    Floats,
    Ints,
    pack_arrays,
    positions,
    prefixed,
    under,
    unpack_arrays,
)
from matcher.core.features.comparer import HIDDEN
from matcher.core.model.verdict import Anchors
from matcher.core.offer import Features
from matcher.store.offers import numbers_of
from matcher.store.pair_table import PairTable

FOLDER = "studies"
# Log odds. Sums in another order, and single precision, make no more of a difference.
SAME_EVIDENCE = 1e-5
_PLAIN = "offer_ids", "revisions", "keys", "evidence", "unseen", "findable"


def new_file_name() -> str:
    return f"{FOLDER}/{uuid4().hex}.npz"


def revisions_of(offer_ids: Ints) -> Ints:
    rows = Offer.objects.order_by("pk").values_list("revision")
    return numbers_of(rows, "pk", offer_ids, np.dtype([("revision", np.int64)]))["revision"]


@dataclass(frozen=True)
class StudiedPairs:
    offer_ids: Ints
    revisions: Ints
    # These have an entry for each pair.
    keys: Ints
    evidence: Floats
    unseen: Floats  # how much more evidence a model gives that saw nothing of the pair's product
    findable: Flags
    features: Features
    anchors: Anchors | None

    def places_of(self, table: PairTable) -> Ints:
        """Of each of the table's pairs; -1 unless comparing it again would give the same.

        Word lists and placeholders change no revision, but they do change the stored evidence.
        """
        at = positions(self.keys, table.keys)
        edited = self.offer_ids[revisions_of(self.offer_ids) != self.revisions]
        same = np.abs(np.r_[self.evidence, np.nan][at] - table.rows["evidence"]) < SAME_EVIDENCE
        return np.where(same & ~table.touches(edited), at, -1)

    def keep(self, name: str) -> None:
        """In place of earlier ones. A storage that is full goes without."""
        arrays = {plain: getattr(self, plain) for plain in _PLAIN} | _packed(self.features)
        arrays |= prefixed("anchors", self.anchors._asdict() if self.anchors else {})
        with suppress(FileNotFoundError):
            for earlier in default_storage.listdir(FOLDER)[1]:
                default_storage.delete(f"{FOLDER}/{earlier}")
        try:
            default_storage.save(name, ContentFile(pack_arrays(arrays)))
        except OSError:
            default_storage.delete(name)

    @classmethod
    def read(cls, name: str) -> Self | None:
        """None if it is gone or damaged, or lacks a feature."""
        try:
            with default_storage.open(name) as file:
                arrays = unpack_arrays(file.read())
            anchors = under("anchors", arrays)
            features = _unpacked(arrays, len(arrays["keys"]))
            return cls(
                **{plain: arrays[plain] for plain in _PLAIN},
                features=features | {name: features[name] for name in HIDDEN},
                anchors=Anchors(**anchors) if anchors else None,
            )
        except (OSError, BadZipFile, EOFError, KeyError, ValueError):
            return None


def _packed(features: Features) -> Arrays:
    """Most values are 0, and many features have only one other."""
    arrays = {"names": np.array(list(features))}
    for number, values in enumerate(features.values()):
        stated = values != 0
        found = values[stated]
        is_flag = (found.view(np.int32) == found[:1].view(np.int32)).all()
        arrays[f"stated {number}"] = np.packbits(stated)
        arrays[f"values {number}"] = found[:1] if is_flag else found
    return arrays


def _unpacked(arrays: Arrays, count: int) -> Features:
    features = {}
    for number, name in enumerate(arrays["names"].tolist()):
        values = features[name] = np.zeros(count, np.float32)
        stated = np.unpackbits(arrays[f"stated {number}"], count=count).view(bool)
        values[np.flatnonzero(stated)] = arrays[f"values {number}"]
    return features
