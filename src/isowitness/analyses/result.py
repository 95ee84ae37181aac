"""What every analysis returns, and its three files."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from isowitness.common.figures import create_notice_figure, save_figure
from isowitness.common.files import write_json
from isowitness.common.tables import write_tsv


@dataclass(frozen=True)
class AnalysisResult:
    """Without a figure, the finding says why there is nothing to show."""

    table: pd.DataFrame
    finding: str
    figure: Figure | None = None
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)  # a few rows for the report

    def write_files(self, stem: str | Path) -> None:
        """Write STEM.tsv, STEM.png and STEM.json."""
        write_tsv(self.table, f"{stem}.tsv")
        save_figure(self.figure or create_notice_figure(self.finding), f"{stem}.png")
        record = {
            "finding": self.finding,
            "drawn": self.figure is not None,
            "summary": json.loads(self.summary.to_json(orient="records")),
        }
        write_json(record, f"{stem}.json")
