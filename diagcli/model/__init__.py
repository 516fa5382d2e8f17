"""A model is preprocessing steps, the rule of a method, a calibration and a threshold."""
