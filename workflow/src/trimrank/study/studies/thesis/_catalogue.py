"""The catalogue's building blocks: a numbered item from panels, and the jobs that they need."""

from typing import Any

from trimrank.study.planning.jobs import Context, Item, Job
from trimrank.study.planning.printed import printed_scores
from trimrank.study.planning.thesis import STAND_IN_NOTICE, designs, selectors_of
from trimrank.study.planning.trimming import merge_jobs
from trimrank.study.present.names import SELECTORS
from trimrank.study.studies.thesis import _experiments as experiments

Panel = dict[str, Any]
VARIED = ("train_size", "max_features", "min_split", "n_trees")
ON_TEST_SCORES = "As in the thesis, the parameters are chosen on test scores."
_TIES = {"reverse_label": "reverse label order", "mean": "mean order"}


class Catalogue:
    """Collects items under the current `section` of the report."""

    def __init__(self, config: dict[str, Any], context: Context) -> None:
        self.designs, self.context = designs(config, context), context
        self.stand_ins: bool = config["stand_ins"]
        self.titles = {name: design.title for name, design in self.designs.items()}
        self.sets = {
            name: {
                "title": design.title,
                "n_pairs": design.about["n_pairs"],
                "where": design.slice(),
            }
            for name, design in self.designs.items()
        }
        self.items: list[Item] = []
        self.section = ""

    def add(
        self,
        kind: str,
        number: str,
        caption: str,
        function: str,
        inputs: dict[str, Any],
        **settings: Any,
    ) -> None:
        """`function` is relative to trimrank.study; the section's number gives the targets."""
        part = self.section.split()[0]
        whole = f"chapter-{part[0]}" if part[0].isdigit() else f"appendix-{part[0]}"
        targets = (whole, f"section-{part}") if "." in part else (whole,)
        notice = STAND_IN_NOTICE if self.stand_ins else ""
        function = f"trimrank.study.{function}"
        self.items.append(
            Item(kind, number, caption, function, settings, inputs, self.section, targets, notice)
        )

    def panel(self, dataset: str, varied: str | None = None, **changes: Any) -> Panel:
        """The standard experiment with `changes`, under a title that names them."""
        design = self.designs[dataset]
        standard, where = design.slice(), design.slice(**changes)
        departures = {key: value for key, value in where.items() if value != standard[key]}
        marks = [] if self.stand_ins or varied else printed_scores(dataset, departures)
        return {
            "title": f"{design.title}, {SELECTORS[where['selector']]}\n{', '.join(_words(where))}",
            "where": where,
            "varied": varied,
            "marks": [(design.about["n_pairs"][step], score) for step, score in marks],
        }

    def figure(
        self, number: str, caption: str, plot: str, panels: list[Panel], **settings: Any
    ) -> None:
        """A figure of the trimming experiments' scores."""
        jobs = merge_jobs(
            self.designs[p["where"]["dataset"]].scores(p["where"], p["varied"]) for p in panels
        )
        self.add(
            "figure",
            number,
            caption,
            f"present.trimming.figures:{plot}",
            {"scores": jobs},
            panels=panels,
            **settings,
        )

    def complexity(self, number: str, resource: str, names: list[str]) -> None:
        """The "time" or the "pairs" that each selector needs to reach a share of full RPC."""
        panels: list[Panel] = [
            self.sets[name] | {"selectors": selectors_of(name)} for name in names
        ]
        inputs = {
            "scores": merge_jobs(self.all_settings(n, s) for n in names for s in selectors_of(n))
        }
        goal = "to reach 0.7, 0.8 and 0.9 of full RPC's best score, and its own best; no bar means never"
        if resource == "time":
            inputs["timings"] = [experiments.costs(self.designs[name]) for name in names]
            caption = (
                f"The least CPU time that each selector needs {goal}. Time covers selecting, training "
                f"and predicting, over both modes and one changed parameter at a time. {ON_TEST_SCORES}"
            )
        else:
            caption = (
                f"The fewest comparators that each selector needs, with the standard trees, {goal}. "
                "As in the thesis, T and full RPC's best parameters are chosen on test scores."
            )
        for name, panel in zip(names, panels, strict=True):
            if repeats := self.designs[name].cut_repeats:
                caption += (
                    f" EDA on {panel['title']}'s smaller training sets has {repeats} repeats."
                )
                panel["title"] += f"\n(EDA on fewer objects: {repeats} repeats)"
        self.add(
            "figure",
            number,
            caption,
            f"present.thesis.complexity:{resource}_to_reach",
            inputs,
            panels=panels,
        )

    def all_settings(self, name: str, selector: str) -> list[Job]:
        """A selector's scores under every setting that changes one parameter."""
        design = self.designs[name]
        return merge_jobs(
            design.scores(design.slice(selector=selector), column) for column in VARIED
        )


def describe(panel: Panel) -> str:
    """A panel's title as a phrase."""
    return panel["title"].replace("\n", ", ")


def _words(where: dict[str, Any]) -> list[str]:
    support = where["min_support"]
    words = ["perfect models" if where["comparator"] == "perfect" else f"{where['voting']} votes"]
    words += ["dummy models"] * (support == 0) + [f"support ≥ {support}"] * (support > 1)
    words += ["no object id"] * (not where["with_id"])
    return [
        *words,
        f"ties by {_TIES[where['tie_order']]}"
        + " at both stages" * (where["selection_ties"] == "mean"),
    ]
