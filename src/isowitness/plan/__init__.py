"""Functions of the settings that the rule files call: one module per stage.

Every cluster job parses the Snakefile, so these modules must be cheap to import.
"""
