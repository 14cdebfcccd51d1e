"""Write the report."""

from trimrank._core.files import write_text
from trimrank.study.present.page import write_report
from trimrank.study.published.provenance import run_record
from trimrank.study.running.rule import logged
from trimrank.study.store import read_frames

with logged(snakemake):
    plan = snakemake.params.plan
    about = {key: plan.config[key] for key in ("study", "title", "seed", "repeats")}
    about |= {"config": plan.config, "notice": plan.notice, "command": plan.invocation.command()}
    about["provenance"] = run_record(plan) | {"published": plan.published}
    checks = read_frames(plan.files(plan.checks)) if plan.checks else []
    write_text(snakemake.output[0], write_report(plan.outline(), checks, plan.folder, **about))
