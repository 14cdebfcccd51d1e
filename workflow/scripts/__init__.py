"""The script of each rule, under the rule's name. Snakemake defines `snakemake` in them."""
