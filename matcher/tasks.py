"""The chunks of a run. The run itself is a job, and its task is `matcher.run`."""

from jobs.chunks import chunk_task

read_offers = chunk_task("matcher.read_offers", "matcher.pipeline.candidates.read_chunk")
find_candidates = chunk_task("matcher.find_candidates", "matcher.pipeline.candidates.search_chunk")
run_networks = chunk_task(
    "matcher.run_networks", "matcher.pipeline.scoring.run_networks_on_chunk", queue="gpu"
)
score_pairs = chunk_task("matcher.score_pairs", "matcher.pipeline.scoring.weigh_chunk")
judge_pairs = chunk_task("matcher.judge_pairs", "matcher.pipeline.districts.judge_chunk")
group_offers = chunk_task("matcher.group_offers", "matcher.pipeline.closure.group_chunk")
