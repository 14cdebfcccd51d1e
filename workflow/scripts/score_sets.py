"""Test every selected set under every kept setting of the trees, or else with perfect models."""

from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame
from trimrank.study.votes.pair_votes import load_votes
from trimrank.study.votes.score import score_sets
from trimrank.study.votes.scorer import VoteScorer
from trimrank.study.votes.selections import load_selections

with logged(snakemake):
    Y, (split, tie_orders) = load_dataset(*snakemake.input.data).Y, snakemake.params.experiment
    training, scorer = Y[: split.test_from], VoteScorer(Y[split.test_from :])
    selections = [found for path in snakemake.input.pairs for found in load_selections(path)]
    of_trees = (v for path in snakemake.input.votes for v in load_votes(path, with_votes=True))
    votes = of_trees if snakemake.input.votes else [scorer.perfect_votes(training)]
    scores = score_sets(scorer, training, votes, selections, tie_orders)
    write_frame(snakemake.output[0], scores.assign(dataset=split.dataset))
