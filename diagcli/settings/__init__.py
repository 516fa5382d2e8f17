"""What a user can ask for, as frozen values. Each option is one field here, which the command line, the Python API,
`--help` and the manual all follow. Free of NumPy, so that `--help` stays quick.
"""
