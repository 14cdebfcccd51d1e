"""Each part of a study: what it runs and what it shows. None imports another."""
