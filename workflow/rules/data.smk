rule fetch:
    """Find or download a source of resources/raw-data.csv, and check it."""
    input:
        checksums=checksums,
    output:
        "<results>/raw/{raw}.json",
    log:
        "<logs>/fetch/{raw}.log",
    priority: 1
    localrule: True
    params:
        experiment=experiment,
    script:
        "../scripts/fetch.py"


rule convert:
    """A named data set, as arrays."""
    input:
        raw=needed("raw/*.json"),
        checksums=checksums,
    output:
        "<results>/data/{data}.npz",
    log:
        "<logs>/convert/{data}.log",
    wildcard_constraints:
        data=planned_for("convert"),
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        experiment=experiment,
    script:
        "../scripts/convert.py"


rule read_table:
    """A data set of an own study, with its groups and folds."""
    input:
        raw=needed("raw/*.json"),
        checksums=checksums,
    output:
        "<results>/data/{data}.npz",
    log:
        "<logs>/read_table/{data}.log",
    wildcard_constraints:
        data=planned_for("read_table"),
    resources:
        mem_mb=lambda wildcards: planned(wildcards).memory_mb,
        runtime=lambda wildcards: planned(wildcards).minutes,
    params:
        experiment=experiment,
        # Not inputs: Snakemake refuses those whose date lies in the future, or whose name has braces.
        files=given_files,
    script:
        "../scripts/read_table.py"


rule describe:
    """Sizes, and the scores of the constant orders."""
    input:
        data=needed("data/*.npz"),
        checksums=checksums,
    output:
        "<results>/statistics/{statistics}.parquet",
    log:
        "<logs>/describe/{statistics}.log",
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        experiment=experiment,
    script:
        "../scripts/describe.py"
