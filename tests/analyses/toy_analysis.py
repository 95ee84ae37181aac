"""An analysis that a test adds to a copy of the catalog: the term with the highest AUC."""

from isowitness import layout
from isowitness.analyses.spec import AnalysisSpec
lazy from isowitness.analyses.result import AnalysisResult
lazy from isowitness.common.figures import create_figure


def run_analysis(context):
    auc = context.read_metrics()["auc"]
    figure, (axes,) = create_figure()
    axes.hist(auc)
    finding = f"In {context.settings.model.folds} folds, {auc.idxmax()} has the highest AUC."
    return AnalysisResult(auc.reset_index(), finding, figure)


ANALYSIS = AnalysisSpec(
    name="best_term",
    title="The best term",
    caption="A histogram of the terms' AUCs.",
    run=run_analysis,
    inputs=(layout.METRICS,),
    config_keys=("model.folds",),
)
