"""What the matcher is called in the other packages' tables."""

JOB = "match"
QUEUE = "match"
SAME, DIFFERENT = "same", "different"
# Details of a decision: the merge or split that it is part of; the seal of what it replaces.
BY_HAND, REPLACE = "by_hand", "replace"
# Why an imported product is asked about; and, in the payload of a mixed one, its two sides.
MIXED, DOUBLE, SIDES = "mixed", "double", "sides"
TEXT_MODEL = "match-text"
DECISION_MODEL = "match-decision"
PHOTO_MODEL = "match-photo"
TEXT_ALONE = "Matching goes on by text alone."
NOTHING_TO_DO = "Nothing to match."
