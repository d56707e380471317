"""The networks. Importing this package loads TensorFlow, which only workers and commands may do."""

import logging
import os

from common.memory import tune_for_heavy_work

tune_for_heavy_work()
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# oneDNN's results depend on the order of its threads, and it says so at every start.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# On a busy machine, handing small operations between threads takes longer than running them.
os.environ.setdefault("TF_NUM_INTEROP_THREADS", "1")
# Each kind of job has a process of its own, and the first would take all of the GPU's memory.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# It takes several networks that are traced once each for one that is traced again and again.
logging.getLogger("tensorflow").addFilter(lambda record: "retracing" not in record.getMessage())
