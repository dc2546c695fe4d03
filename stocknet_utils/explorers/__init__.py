"""From results to interactive views that need no kernel or server."""
