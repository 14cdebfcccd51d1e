# These have no output, so they run whenever they are asked for.
rule publish:
    """Finish the study and store it; from published scores, only what is to be recomputed."""
    input:
        PLAN.files(PLAN.results + ([] if PLAN.published else PLAN.shown)),
    log:
        "<logs>/publish.log",
    localrule: True
    params:
        plan=PLAN,
    script:
        "../scripts/publish.py"


rule verify:
    """Check the published results. It computes a sample by itself, but all scores by rules."""
    input:
        PLAN.files(PLAN.repeatable if PLAN.config["verify"] == "all" else []),
    log:
        "<logs>/verify.log",
    localrule: True
    threads: ALL_CORES
    params:
        plan=PLAN,
    script:
        "../scripts/verify.py"


rule archive:
    """Pack the code and the published results into one file."""
    log:
        "<logs>/archive.log",
    localrule: True
    script:
        "../scripts/archive.py"
