"""The chunks of a run. The run itself is a job, and its task is `recall.run`."""

from jobs.chunks import chunk_task

read_offers = chunk_task("recall.read_offers", "recall.pipeline.tagging.read_chunk")
