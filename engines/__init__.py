"""What the three engines share: encoders, model versions and runs."""
