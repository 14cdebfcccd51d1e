# These have no output, so they run whenever they are asked for.
rule publish:
    input:
        PLAN.files(PLAN.shown),
    log:
        f"{PLAN.folder}/logs/publish.log",
    localrule: True
    params:
        function="trimrank.study.published.publish:publish",
    script:
        "../scripts/run_target.py"


use rule publish as verify with:
    input:
        lambda wildcards: PLAN.verify_inputs(),
    log:
        f"{PLAN.folder}/logs/verify.log",
    threads: ALL_CORES
    params:
        function="trimrank.study.published.verify:verify",


use rule publish as archive with:
    input:
        [],
    log:
        f"{PLAN.folder}/logs/archive.log",
    params:
        function="trimrank.study.published.archive:archive",
