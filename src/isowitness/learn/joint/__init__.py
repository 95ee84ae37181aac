"""`joint`: one multiple-instance model for all terms. docs/joint.md describes it."""
