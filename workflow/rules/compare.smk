rule evaluate:
    """Fit and score rankers: on raw data, or on a converted set."""
    input:
        raw=needed("raw/*.json"),
        data=needed("data/*.npz"),
        checksums=checksums,
    output:
        "<results>/scores/{scores}.parquet",
    log:
        "<logs>/evaluate/{scores}.log",
    wildcard_constraints:
        scores=planned_for("evaluate"),
    threads: lambda wildcards: planned(wildcards).threads
    resources:
        mem_mb=lambda wildcards: planned(wildcards).memory_mb,
        runtime=lambda wildcards: planned(wildcards).minutes,
    params:
        experiment=experiment,
    script:
        "../scripts/evaluate.py"


use rule evaluate as time_rankers with:
    output:
        "<results>/timings/{timings}.parquet",
    log:
        "<logs>/time_rankers/{timings}.log",
    wildcard_constraints:
        timings=planned_for("time_rankers"),


rule aggregate:
    """Score the aggregators on random matrices, or on LOLIB's `files`."""
    input:
        files=given_files,
        checksums=checksums,
    output:
        "<results>/scores/{scores}.parquet",
    log:
        "<logs>/aggregate/{scores}.log",
    wildcard_constraints:
        scores=planned_for("aggregate"),
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        experiment=experiment,
    script:
        "../scripts/aggregate.py"


use rule aggregate as time_aggregators with:
    output:
        "<results>/timings/{timings}.parquet",
    log:
        "<logs>/time_aggregators/{timings}.log",
    wildcard_constraints:
        timings=planned_for("time_aggregators"),


rule benchmark:
    """Ours beside a peer, with all cores to itself."""
    input:
        data=needed("data/*.npz"),
        checksums=checksums,
    output:
        "<results>/timings/{timings}.parquet",
    log:
        "<logs>/benchmark/{timings}.log",
    wildcard_constraints:
        timings=planned_for("benchmark"),
    threads: ALL_CORES
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        experiment=experiment,
    script:
        "../scripts/benchmark.py"
