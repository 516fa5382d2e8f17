"""What workflows share: building and judging models, ranking, and checks of a study's design."""
