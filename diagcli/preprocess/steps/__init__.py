"""A file for each preprocessing step. `pipeline.STEPS` gives their order."""
