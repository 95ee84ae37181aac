import ast

import pytest

from isowitness.learn.methods import get_method
from isowitness.manifest.code import PACKAGE_DIRECTORY, hash_modules, list_dependencies
from isowitness.project.package_data import ROOT


def find_module_path(name):
    stem = PACKAGE_DIRECTORY.joinpath(*name.split(".")[1:])
    return stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")


def test_every_import_that_python_parses_is_followed():
    paths = [*PACKAGE_DIRECTORY.rglob("*.py"), *(ROOT / "workflow/scripts").glob("*.py")]
    import_count = 0
    for path in paths:
        dependencies = list_dependencies([path])
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path} has a relative import, which is not followed"
                names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
            else:
                continue
            for name in names:
                if name.startswith("isowitness.") and find_module_path(name).exists():
                    assert find_module_path(name) in dependencies, (path, name)
                    import_count += 1
    assert import_count > len(paths)


def test_a_method_depends_on_no_other_method():
    script = ROOT / "workflow/scripts/cross_validate.py"
    svm, joint = (
        list_dependencies([script, find_module_path(get_method(name).factory.__module__)])
        for name in ("mi_svm", "joint")
    )
    assert PACKAGE_DIRECTORY / "learn/witnesses.py" in svm
    assert PACKAGE_DIRECTORY / "learn/joint/model.py" in joint - svm


def test_a_data_file_counts_as_code_of_the_module_that_names_it():
    dependencies = list_dependencies([PACKAGE_DIRECTORY / "common/pages.py"])
    assert PACKAGE_DIRECTORY / "common/page.html" in dependencies


def test_an_unknown_module_is_an_error():
    with pytest.raises(ValueError, match=r"no module isowitness\.absent"):
        hash_modules("isowitness.absent")
