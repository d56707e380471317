"""The chunks of a run. The run itself is a job, and its task is `anomalies.run`."""

from jobs.chunks import chunk_task

fit_detectors = chunk_task("anomalies.fit_detectors", "anomalies.pipeline.ensemble.fit_chunk")
assess_offers = chunk_task(
    "anomalies.assess_offers", "anomalies.pipeline.scoring.score_chunk", queue="gpu"
)
