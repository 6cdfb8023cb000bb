"""What the forks find loaded, so that a fault lands in a command's work and not in Python's start."""

import gc
import pkgutil
from importlib import import_module
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

import curate
from tests.system.material import posts

NOT_HERE = (".hosted", ".neural", ".pretrained", ".masked", ".conversion", ".on_cpu", ".on_gpu", "__main__")
LIBRARIES = (
    "label_studio_sdk.base_client",
    "pytest",
    "sklearn.linear_model",
    "skops.io",
    "xlsxwriter",
    "markdown_it",
)

for module in pkgutil.walk_packages(curate.__path__, "curate."):
    if not any(part in module.name for part in NOT_HERE):
        import_module(module.name)
for library in (*LIBRARIES, "tests.system.test_faults"):
    import_module(library)

# One pass loads the compiled code, language files and templates. A fork cannot use OpenMP's old threads.
with TemporaryDirectory() as folder, threadpool_limits(1):
    curate.import_rows(folder, posts(60), name="posts", quiet=True)
    for command in (curate.build_splits, curate.evaluate, curate.report):
        command(folder, quiet=True)
    curate.predict(folder, posts(3), quiet=True)
gc.freeze()
