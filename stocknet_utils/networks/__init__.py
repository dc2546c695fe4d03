"""From a panel to the LASSO path, the signed network and the filtered graphs."""
