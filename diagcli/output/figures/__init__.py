"""The figures of `--report`. `style` holds what they share; `catalogue` says which a command has."""
