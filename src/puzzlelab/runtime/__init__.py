"""How a method is chosen and run: limits, workers, the portfolio, parts, checkpoints and the cluster."""
