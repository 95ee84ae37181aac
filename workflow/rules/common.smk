import atexit
import gc

from isowitness.plan.rules import exit_on_input_error
from isowitness.project.config import load_settings
from isowitness.project.config_files import find_repeated_keys, drop_inherited_organism

# Planning allocates many objects and frees few, so garbage collection is wasted time, also at exit.
GC_ALLOCATION_THRESHOLD = 1_000_000
gc.freeze()
gc.set_threshold(GC_ALLOCATION_THRESHOLD)
atexit.register(gc.freeze)


@exit_on_input_error
def read_settings():
    merged_config = drop_inherited_organism(config, workflow.config_settings.overwrite_config)
    return load_settings(merged_config, find_repeated_keys(workflow.configfiles))


# The only name that the other rule files take from this one.
settings = read_settings()
