"""The networks. Importing them loads TensorFlow, which only workers and commands may do."""

import engines.encoders.nets  # noqa: F401 (sets TensorFlow up before anything imports it)
