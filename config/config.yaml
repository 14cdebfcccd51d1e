# The demo: generated and bundled data only, so it needs no network. The keys are in config/README.md.
version: 1
study: demo
title: "trimrank demo"
seed: 0
repeats: 3

trimming:
  n_trees: 50
  datasets:
    omib:
      title: OMIB (20,000 states)
      source: omib
      train_size: 10000
      n_pairs: [3, 5, 10, 20, 30]
      selectors: [pr, eda, egs, rgs, support]
    sparse:
      title: Sparse generator
      source: sparse
      train_size: 5000
      n_pairs: [100, 1000, 10000]
      selectors: [pr, eda, rgs, support]

poster:
  datasets: [sklearn-iris, sklearn-diabetes]
  folds: 2

aggregation: {matrices: 200, labels: [3, 5, 8, 12, 20, 30], exact_labels: 12, lolib: false}

beyond:
  curves:
    omib:
      title: Small OMIB (1,500 states)
      source: omib
      options: {n_objects: 1500}
      n_test: 1000
      splits: 1
      trees: 50
      n_pairs: [3, 5, 10, 20]
    sparse:
      title: Sparse generator (100 labels)
      source: sparse
      options: {n_objects: 1000, n_labels: 100, n_ranked: 15}
      n_test: 400
      splits: 1
      trees: 20
      n_pairs: [3, 10, 30]
