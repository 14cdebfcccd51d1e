"""From a config to everything that the rules need to know."""

import json
import shlex
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from trimrank.study._layout import RESOURCES, TEMPLATES
from trimrank.study.planning.code import code_files
from trimrank.study.planning.config import PARTS, check_config, experiment_of, raw_folder
from trimrank.study.planning.jobs import (
    RESULT_STAGES,
    Context,
    Item,
    Job,
    named_code,
    sources,
    upstream,
)
from trimrank.study.published.manifest import PUBLISHED, read_study
from trimrank.study.studies import speed

_WRITERS = {
    "table": "trimrank.study.present.formats:write_table",
    "figure": "trimrank.study.present.theme:write_figure",
}
REPORT = "trimrank.study.present.page:write_report"


class Plan:
    """A study's items, and its jobs in an order in which they can run.

    It writes to `folder`, and reads the results in `stored` instead of computing them. Both follow
    from the config unless they are given.
    """

    def __init__(
        self,
        given: Mapping[str, Any],
        config_files: Sequence[Any] = (),
        *,
        folder: str | None = None,
        stored: Path | None = None,
    ) -> None:
        config = check_config(given, " + ".join(map(_shown, config_files)) or "config")
        if config["scores"] == "published" or config["verify"] == "all":
            config = _as_published(config)
        self.config, self._config_files = config, config_files
        if config["scores"] == "published":
            stored = PUBLISHED / config["study"]
        self.folder = folder or f"results/{config['study']}{'-redrawn' if stored else ''}"
        self._stored, self._stored_stages = stored, RESULT_STAGES if stored else ()
        context = Context(config["seed"], config["repeats"], raw_folder(config)[0], stored)
        self.parts = {
            part: import_module(f"trimrank.study.studies.{part}").plan(self.config[part], context)
            for part in PARTS
            if part in self.config
        }
        steps = [step for part in self.parts.values() for step in part]
        self.checks = [step for step in steps if isinstance(step, Job)]
        items = [step for step in steps if isinstance(step, Item)]
        self.notice = " ".join(dict.fromkeys(item.notice for item in items if item.notice))
        if self.checks:
            items.insert(0, self._scorecard())
        self.shown = items
        benchmarks = [] if stored or "speed" in config else speed.plan({}, context)

        self.items: dict[str, Item] = {}
        self.targets: dict[str, list[Item]] = {}
        for item in [*items, *benchmarks]:
            if self.items.setdefault(item.name, item) is not item:
                raise ValueError(f"Two items of the study are both called {item.name}.")
            for target in (item.name, *item.targets):
                self.targets.setdefault(target, []).append(item)
        self.jobs = {job.path: job for job in self.needed([*items, *benchmarks])}
        for name in config["headline"]:
            if name not in self.items:
                raise ValueError(f'headline: the study has no figure called "{name}".')

    def needed(self, steps: Sequence[Job | Item]) -> list[Job]:
        """The jobs to run for `steps`."""
        return upstream(steps, self._stored_stages)

    @property
    def repeatable(self) -> list[Job]:
        """The jobs whose results are the same in every run."""
        return [job for job in self.needed(self.shown) if job.stage in ("describe", "evaluate")]

    def verify_inputs(self) -> list[str]:
        """The files that Snakemake recomputes for `verify`, which makes a sample by itself."""
        if self.config["verify"] != "all":
            return []
        return [f"{self.folder}/{job.path}" for job in self.repeatable]

    def files(self, items: Sequence[Item]) -> list[str]:
        """The files of `items`."""
        return [f"{self.folder}/{path}" for item in items for path in item.paths]

    def inputs(self, step: Job | Item) -> list[str]:
        """The files that `step` reads: other jobs' outputs, given files, and library code."""
        files = [self._file(source) for source in sources(step)]
        if isinstance(step, Job) and step.stage == "fetch":
            files.append(str(RESOURCES / "raw-data.csv"))
        writer = [_WRITERS[step.kind]] if isinstance(step, Item) else []
        return [*dict.fromkeys(files), *code_files([step.function, *named_code(step), *writer])]

    def call(self, step: Job | Item) -> str:
        """What `trimrank.study.running.rule` is to do, as JSON: the step's own slice of the config."""
        inputs = {
            key: [*map(self._input, value)]
            if isinstance(value, list | tuple)
            else self._input(value)
            for key, value in step.inputs.items()
        }
        call = {"function": step.function, "settings": step.settings, "inputs": inputs}
        if isinstance(step, Item):
            text = {"title": step.title, "caption": step.caption, "notice": step.notice}
            call |= {"writer": _WRITERS[step.kind], "text": text}
        return json.dumps(call)

    def report_inputs(self) -> list[str]:
        """The files that the report reads."""
        checks = [self._file(check) for check in self.checks]
        template = str(TEMPLATES / "report.html.j2")
        return [*self.files(self.shown), *checks, template, *code_files([REPORT])]

    def report_call(self) -> str:
        """What the report shows, as JSON."""
        configs = [shlex.quote(_shown(file)) for file in self._config_files]
        options = ["--cores all", *(["--configfile", *configs] if configs else [])]
        options.append(f"--config repeats={self.config['repeats']} seed={self.config['seed']}")
        options += ["scores=published"] * (self.config["scores"] == "published")
        program = "./run snakemake" if Path("run").is_file() else "trimrank study"
        items = [
            {key: getattr(item, key) for key in ("kind", "name", "title", "caption", "section")}
            | {key: getattr(item, key) for key in ("number", "targets", "settings")}
            | {"part": next((p for p, steps in self.parts.items() if item in steps), "")}
            | {"files": item.paths, "inputs": {k: self._paths(v) for k, v in item.inputs.items()}}
            | {"command": " ".join([program, item.name, *options])}
            for item in self.shown
        ]
        settings = {key: self.config[key] for key in ("study", "title", "seed", "repeats")}
        settings |= {"items": items, "notice": self.notice, "folder": self.folder}
        settings |= {"config": self.config, "command": " ".join([program, *options])}
        settings["provenance"] = {"commit": None, "packages": {}, "inputs": {}, "published": None}
        inputs = {"checks": [*map(self._input, self.checks)]}
        return json.dumps({"function": REPORT, "settings": settings, "inputs": inputs})

    def listing(self) -> str:
        """Every named target, one to a line."""
        general = {
            "all": f"every table and figure but the benchmarks, and {self.folder}/report.html",
            "publish": f"store this study's scores and tables in {PUBLISHED}",
            "verify": f"check {PUBLISHED} against its checksums and against recomputed scores",
            "archive": "pack the code and the published results into one file",
        }
        lines = [f"{target:<28} {about}" for target, about in general.items()]
        for target, items in sorted(self.targets.items(), key=lambda pair: pair[0] in self.items):
            about = items[0].caption if target in self.items else f"{len(items)} tables and figures"
            lines.append(f"{target:<28} {about}")
        return "\n".join(lines)

    def _scorecard(self) -> Item:
        caption = "The paper's printed numbers and claims beside ours, each with its verdict."
        function = "trimrank.study.present.scorecard:scorecard"
        inputs = {"checks": self.checks}
        return Item("table", "scorecard", caption, function, {}, inputs, notice=self.notice)

    def _file(self, source: Job | Path) -> str:
        if not isinstance(source, Job):
            return str(source)
        return (
            f"{self._stored if source.stage in self._stored_stages else self.folder}/{source.path}"
        )

    def _paths(self, given: Any) -> list[str]:
        return [*map(self._file, given if isinstance(given, list | tuple) else [given])]

    def _input(self, source: Job | Path) -> dict[str, str]:
        if not isinstance(source, Job):
            return {"kind": "file", "path": str(source)}
        kind = "table" if source.path.endswith(".parquet") else "file"
        return {"kind": "raw" if source.stage == "fetch" else kind, "path": self._file(source)}


def _as_published(config: dict[str, Any]) -> dict[str, Any]:
    """Captions come from the config, so its parts must be those that gave the scores."""
    if config["scores"] == "published" and config["verify"] == "all":
        raise ValueError("verify=all recomputes the scores. Leave out scores=published.")
    published = experiment_of(check_config(read_study(config["study"])["config"]))
    for key in ("seed", "repeats"):
        if config[key] != published[key]:
            raise ValueError(
                f"The published {config['study']} study was run with {key}: "
                f"{published[key]}, and this config has {config[key]}."
            )
    return {key: value for key, value in config.items() if key not in PARTS} | published


def _shown(path: Any) -> str:
    file = Path(path).resolve()
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)
