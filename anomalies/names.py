"""What the anomalies engine is called in the other packages' tables."""

JOB = "anomalies"
QUEUE = "anomalies"
CLASSIFIER = "category-classifier"
KIND_MODEL = "photo-kinds"
WEIGHING_MODEL = "anomaly-weighing"
NOTHING_TO_DO = "Nothing to check."
