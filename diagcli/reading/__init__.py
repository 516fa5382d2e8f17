"""From a file's bytes to cells, from cells to roles, and from roles to a Dataset."""
