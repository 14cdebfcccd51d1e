# The benchmarks of docs/performance.md. Needs MovieLens 100K, the real sets with many labels,
# and a machine with nothing else to do.
version: 1
study: speed
title: "trimrank beside its peers"
speed: {}
