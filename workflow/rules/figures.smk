rule check:
    """Rows of the scorecard: printed numbers and claims, judged by the scores."""
    input:
        statistics=needed("statistics/*.parquet"),
        scores=needed("scores/*.parquet"),
        timings=needed("timings/*.parquet"),
        printed=given_files,
        checksums=checksums,
    output:
        "<results>/checks/{checks}.parquet",
    log:
        "<logs>/check/{checks}.log",
    localrule: True
    params:
        item=item,
    script:
        "../scripts/check.py"


rule table:
    """The tables of study/studies and resources/thesis-figures.csv."""
    input:
        statistics=needed("statistics/*.parquet"),
        scores=needed("scores/*.parquet"),
        timings=needed("timings/*.parquet"),
        data=needed("data/*.npz"),
        checks=needed("checks/*.parquet"),
        reasons=RESOURCES / "differences.csv",
        printed=given_files,
        checksums=checksums,
    output:
        in_report("<results>/tables/{tables}.csv"),
        multiext("<results>/tables/{tables}", ".md", ".tex", ".html"),
    log:
        "<logs>/table/{tables}.log",
    localrule: True
    params:
        item=item,
        caption=rst_caption,
    script:
        "../scripts/table.py"


rule figure:
    """Their figures."""
    input:
        statistics=needed("statistics/*.parquet"),
        scores=needed("scores/*.parquet"),
        timings=needed("timings/*.parquet"),
        data=needed("data/*.npz"),
        printed=given_files,
        checksums=checksums,
    output:
        in_report("<results>/figures/{figures}.png"),
        "<results>/figures/{figures}.pdf",
    log:
        "<logs>/figure/{figures}.log",
    localrule: True
    params:
        item=item,
        caption=rst_caption,
    script:
        "../scripts/figure.py"


rule page:
    """The report: the findings, and every table and figure."""
    input:
        shown=PLAN.files(PLAN.shown),
        results=PLAN.files([source for item in PLAN.shown for source in item.needs]),
        wording=sorted([*TEMPLATES.glob("*.*"), *RESOURCES.glob("*.csv")]),
        code=code_files(frozenset(["trimrank.study.present.page"])),
    output:
        "<results>/report.html",
    log:
        "<logs>/report.log",
    localrule: True
    params:
        plan=PLAN,
        settings=(PLAN.config, PLAN.invocation.command()),
        sections=[item.section for item in PLAN.shown],
    message:
        "write {output}"
    script:
        "../scripts/page.py"


rule list:
    """Print the study's targets."""
    localrule: True
    run:
        print(PLAN.listing())
