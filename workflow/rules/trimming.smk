rule select:
    """Search the training rankings for sets of pairs."""
    input:
        data=needed("data/*.npz"),
        checksums=checksums,
    output:
        "<results>/pairs/{pairs}.npz",
    log:
        "<logs>/select/{pairs}.log",
    resources:
        mem_mb=3000,
        runtime=90,
    params:
        experiment=experiment,
    script:
        "../scripts/select.py"


rule train:
    """Train every pair's comparator once, and keep its votes on the test objects."""
    input:
        data=needed("data/*.npz"),
        checksums=checksums,
    output:
        "<results>/votes/{votes}.npz",
    log:
        "<logs>/train/{votes}.log",
    threads: lambda wildcards: planned(wildcards).threads
    resources:
        mem_mb=3000,
        runtime=90,
    params:
        experiment=experiment,
    script:
        "../scripts/train.py"


rule score_sets:
    """Look up each set's votes, sum them, and score the order."""
    input:
        data=needed("data/*.npz"),
        pairs=needed("pairs/*.npz"),
        votes=needed("votes/*.npz"),
        checksums=checksums,
    output:
        "<results>/scores/{scores}.parquet",
    log:
        "<logs>/score_sets/{scores}.log",
    wildcard_constraints:
        scores=planned_for("score_sets"),
    resources:
        mem_mb=3000,
        runtime=90,
    params:
        experiment=experiment,
    script:
        "../scripts/score_sets.py"


rule score_grid:
    """Full RPC under every setting of the trees."""
    input:
        data=needed("data/*.npz"),
        votes=needed("votes/*.npz"),
        checksums=checksums,
    output:
        "<results>/scores/{scores}.parquet",
    log:
        "<logs>/score_grid/{scores}.log",
    wildcard_constraints:
        scores=planned_for("score_grid"),
    resources:
        mem_mb=3000,
        runtime=90,
    params:
        experiment=experiment,
    script:
        "../scripts/score_grid.py"


rule resample:
    """Select, train and score again, on folds or on redrawn samples."""
    input:
        data=needed("data/*.npz"),
        checksums=checksums,
    output:
        "<results>/scores/{scores}.parquet",
    log:
        "<logs>/resample/{scores}.log",
    wildcard_constraints:
        scores=planned_for("resample"),
    threads: lambda wildcards: planned(wildcards).threads
    resources:
        mem_mb=3000,
        runtime=90,
    params:
        experiment=experiment,
    script:
        "../scripts/resample.py"


rule measure:
    """The CPU time of selecting and of training, and of the speed-ups in the thesis's appendix."""
    input:
        data=needed("data/*.npz"),
        votes=needed("votes/*.npz"),
        checksums=checksums,
    output:
        "<results>/timings/{timings}.parquet",
    log:
        "<logs>/measure/{timings}.log",
    wildcard_constraints:
        timings=planned_for("measure"),
    resources:
        mem_mb=3000,
        runtime=90,
    params:
        experiment=experiment,
    script:
        "../scripts/measure.py"
