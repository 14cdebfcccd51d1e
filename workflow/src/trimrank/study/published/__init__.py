"""`results/published`: storing a study's results, checking them, and packing them."""
