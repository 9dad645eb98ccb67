"""The columns of a results table: the keys, then one for each metric, then the details."""

CONDITION = ["scenario", "n", "noise_var", "p"]
CELL = [*CONDITION, "method"]
KEYS = [*CONDITION, "replicate", "method"]
DETAILS = ["graph_components", "seed", "error"]
FIXED_COLUMNS = [*KEYS, *DETAILS]
