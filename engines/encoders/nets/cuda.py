"""The one place that speaks to TensorFlow rather than to Keras."""

import tensorflow as tf


def prepare_gpu() -> str | None:
    """The name of the GPU that TensorFlow will use, if there is one."""
    cards = tf.config.list_physical_devices("GPU")
    if not cards:
        return None
    # It would round float32 products to three digits, and the detectors tell cosines apart at four.
    tf.config.experimental.enable_tensor_float_32_execution(False)
    return str(tf.config.experimental.get_device_details(cards[0]).get("device_name", "GPU"))
