"""What the matcher is called in the other packages' tables."""

JOB = "match"
QUEUE = "match"
SAME, DIFFERENT = "same", "different"
# Details of a decision: the merge or split that it is part of; the seal of what it replaces.
BY_HAND, REPLACE = "by_hand", "replace"
TEXT_MODEL = "match-text"
DECISION_MODEL = "match-decision"
PHOTO_MODEL = "match-photo"
TEXT_ALONE = "Matching goes on by text alone."
NOTHING_TO_DO = "Nothing to match."
