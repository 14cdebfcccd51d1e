import html
import os
import re
import subprocess
import sys
from pathlib import Path

from checkout import copy_of, snakemake


def test_a_command_copied_from_the_page_rebuilds_its_table_with_the_overrides(built, tmp_path):
    folder = copy_of(built, tmp_path / "a copy")
    title = "Bob's $HOME & co"
    table, page = folder / "results/tiny/tables/table-toy.md", folder / "results/tiny/report.html"
    for file in (table, page):
        file.unlink()
    override = f'trimming={{datasets: {{toy: {{title: "{title}"}}}}}}'
    snakemake(folder, "--cores", "2", "--config", override)
    first = table.read_text("utf-8")
    assert "Bob's" in first and "Bob" not in (built / table.relative_to(folder)).read_text("utf-8")

    shown = re.search(
        r'id="table-toy".*?class="command">(.*?)</code>', page.read_text("utf-8"), re.S
    )
    table.unlink()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(folder / "workflow/src")}
    subprocess.run(html.unescape(shown[1]), shell=True, cwd=folder, env=environment, check=True)
    assert table.read_text("utf-8") == first
