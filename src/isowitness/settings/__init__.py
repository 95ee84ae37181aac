"""Frozen, typed settings: the one source of the config's defaults, schema and manual."""

from isowitness.settings.sections import (
    AnalysesSettings,
    ArchiveSettings,
    EvidenceSettings,
    ExpressionSettings,
    GoSettings,
    LibrarySettings,
    ModelSettings,
    QcSettings,
    ReferenceSettings,
    Settings,
    SplicingSettings,
)

__all__ = [
    "AnalysesSettings",
    "ArchiveSettings",
    "EvidenceSettings",
    "ExpressionSettings",
    "GoSettings",
    "LibrarySettings",
    "ModelSettings",
    "QcSettings",
    "ReferenceSettings",
    "Settings",
    "SplicingSettings",
]
