"""Train every pair's comparator on the first objects, at each training size, and let it vote."""

from itertools import chain

from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.votes.files import save_votes
from trimrank.study.votes.train import train_pairs

with logged(snakemake):
    split, sizes, forests = snakemake.params.experiment
    dataset = load_dataset(*snakemake.input.data)
    test = dataset[split.test_from :]
    cast = (train_pairs(dataset[:size], test, forests, snakemake.threads) for size in sizes)
    save_votes(snakemake.output[0], chain.from_iterable(cast))
