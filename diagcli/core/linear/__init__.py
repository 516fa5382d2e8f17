"""Components and linear models."""
