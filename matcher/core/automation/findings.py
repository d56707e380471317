"""What two offers show by themselves, toward a proof. It is stored with their pair."""

from enum import IntFlag

import numpy as np

from common.arrays import Flags, Ints


class Finding(IntFlag):
    SAME_IDENTIFIER = 1
    OTHER_IDENTIFIER = 2
    RESEMBLES = 4  # more than two offers do by chance
    CONSISTENT = 8  # without a conflict, other than those customary under one identifier
    EXPLAINED = 16  # specific texts, of which neither says anything that matters alone
    LEFT_FITS = 32  # the first offer could be a short name for the second
    RIGHT_FITS = 64
    REUSED = 128  # one seller gives the identifier to offers that differ
    SAME_CODE = 256
    DISCREDITED = 512  # in their department, labels show that EXPLAINED offers can be two products
    LEFT_NAMES = 1024  # the first offer's seller named the second's product
    RIGHT_NAMES = 2048
    # They differ only as variants do. It stays the highest, so that an index can find it.
    LIKE_VARIANTS = 4096

    def among(self, findings: Ints) -> Flags:
        return np.asarray(findings & int(self) == int(self))


def pack_findings(findings: dict[Finding, Flags]) -> Ints:
    return np.asarray(sum(int(finding) * holds for finding, holds in findings.items()), np.int64)
