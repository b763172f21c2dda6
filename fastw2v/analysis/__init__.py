"""What to do with vectors: score, cluster and plot them."""
