"""What the anomalies engine is called in the other packages' tables."""

JOB, FRESH_JOB, NETWORKS_JOB = "anomalies", "anomalies-fresh", "anomalies-networks"
QUEUE = "anomalies"
FLAGGED_TOPIC = "offers.flagged"  # {"flags": [[offer id, reason], ...]}, newly sent to review
CLASSIFIER = "category-classifier"
MEANING_MODEL = "title-meanings"
KIND_MODEL = "photo-kinds"
TITLE_MODEL = "title-kinds"
