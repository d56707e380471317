"""The chunks of work on photos and titles, in any engine's run."""

from jobs.chunks import chunk_task

read_photos = chunk_task("encoders.read_photos", "engines.encoders.prints.read_chunk")
find_keypoints = chunk_task("encoders.find_keypoints", "engines.encoders.prints.keypoints_chunk")
encode_photos = chunk_task(
    "encoders.encode_photos", "engines.encoders.photo_vectors.encode_chunk", queue="gpu"
)
encode_titles = chunk_task(
    "encoders.encode_titles", "engines.encoders.meanings.encode_chunk", queue="gpu"
)
