from pathlib import Path

import pytest
import yaml

from trimrank.study._layout import ROOT
from trimrank.study.plan import Plan
from trimrank.study.planning.code import code_files

THESIS = {"study": "thesis", "thesis": {}}


@pytest.mark.parametrize(
    "file", sorted((ROOT / "config").glob("*.yaml")), ids=lambda file: file.name
)
def test_shipped_configs_plan_and_name_real_code(file):
    plan = Plan(yaml.safe_load(file.read_text()))
    assert plan.shown and len(plan.jobs) + len(plan.items) <= 1500
    for step in [*plan.jobs.values(), *plan.items.values()]:
        module, _, function = step.function.partition(":")
        assert f"def {function}(" in "".join(Path(f).read_text() for f in code_files([module])), (
            step.function
        )
    assert all(job.memory_mb <= 4000 for job in plan.jobs.values())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"repeat": 3}, 'my.yaml: "repeat" is not a known key. Did you mean "repeats"?'),
        ({"thesis": {"selectors": {"rgs": {"max_iters": 1}}}}, 'thesis.selectors.rgs: "max_iters"'),
        ({"repeats": 0}, "repeats: 0 is less than the minimum of 1"),
        ({"study": "../elsewhere"}, "study: '../elsewhere' does not match"),
        ({"version": 2}, "version: 1 was expected"),
    ],
)
def test_a_bad_config_names_the_key(changes, message):
    with pytest.raises(ValueError) as error:
        Plan(THESIS | changes, ["my.yaml"])
    assert message in str(error.value)


def test_a_job_depends_on_its_own_code_and_settings_only():
    few, many = (Plan(THESIS | {"repeats": n}) for n in (1, 2))
    train, select = "votes/omib-standard.npz", "pairs/omib-rgs-support1.npz"
    assert few.call(few.jobs[train]) == many.call(many.jobs[train])
    assert few.call(few.jobs[select]) != many.call(many.jobs[select])
    code = " ".join(few.inputs(few.jobs[train]))
    assert "_grow_small.py" in code and "_plots.py" not in code and "selection" not in code


def test_a_public_name_leads_to_its_module():
    names = {Path(file).name for file in code_files(["trimrank.selection.SupportSelector"])}
    assert "_support.py" in names and "_eda.py" not in names
    assert any(file.endswith("_mean_order.py") for file in code_files(["trimrank.MeanOrderRanker"]))
