"""What the forks find loaded, so that a fault lands in a command's work and not in Python's start."""

import gc
import pkgutil
from importlib import import_module

import curate
from curate.curation.dedup.copies import find_copies
from curate.text.ngrams import Ngrams, Tfidf

NOT_HERE = (".hosted", ".neural", ".pretrained", ".masked", ".conversion", ".on_cpu", ".on_gpu", "__main__")
LIBRARIES = ("label_studio_sdk.base_client", "pytest", "sklearn.linear_model", "skops.io", "xlsxwriter")

for module in pkgutil.walk_packages(curate.__path__, "curate."):
    if not any(part in module.name for part in NOT_HERE):
        import_module(module.name)
for library in (*LIBRARIES, "tests.system.test_faults"):
    import_module(library)

texts = [f"the river rose over the old road by the market for {days} days" * 9 for days in range(4)]
find_copies(texts)
Tfidf(Ngrams(words=(1, 2), chars=(3, 5), min_df=1)).fit_transform(texts)
gc.freeze()
