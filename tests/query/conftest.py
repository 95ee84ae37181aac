from query.synthetic_results import results_copy, synthetic_directory  # noqa: F401
