from snakemake.utils import min_version

min_version("9.27")

# The demo is the study only when none is named, so its sections never leak into another.
if not workflow.overwrite_configfiles:

    configfile: f"{workflow.basedir}/config/config.yaml"


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/compute.smk"
include: "workflow/rules/present.smk"
include: "workflow/rules/publish.smk"


rule all:
    default_target: True
    input:
        # Listed too, because Snakemake would not miss a deleted figure behind an up-to-date report.
        PLAN.files(PLAN.shown),
        f"{PLAN.folder}/report.html",
    localrule: True


for target, items in PLAN.targets.items():

    rule:
        name:
            target
        input:
            PLAN.files(items),
        localrule: True


onstart:
    # Snakemake 9.27's limit on job submissions leaves one polling timer behind per job, which
    # after a few hundred jobs takes much of a core. Local jobs need no such limit.
    if workflow.local_exec and workflow.scheduler is not None:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    if Path(PLAN.folder, "report.html").exists():
        print(f"Report: {Path(PLAN.folder, 'report.html').resolve()}")
