"""Many runs of the estimators: tuning, nulls, stability, rolling windows and backtests."""
