# Every table and data figure of Hiard (2012). Needs MovieLens 100K and Sushi.
# Shorten it with --config repeats=3. The keys are in config/README.md.
version: 1
study: thesis
title: "Trimming the complexity of Ranking by Pairwise Comparison (Hiard 2012), regenerated"
seed: 2012
repeats: 100
headline: [figure-5.14, figure-5.16, figure-5.27, figure-5.33, figure-B.44, figure-C.2]
thesis: {}
