import inspect
import os
import subprocess
import sys
import zipfile

from support import DEMO, ROOT, run, run_process

import toolrows


def test_the_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True, capture_output=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert "toolrows/py.typed" in wheel.namelist()
        assert any(name.startswith("toolrows/compiled/") for name in wheel.namelist())
    outside = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path / "site")}}
    where = [sys.executable, "-c", "import toolrows; print(toolrows.__file__)"]
    assert subprocess.check_output(where, cwd=tmp_path, env=os.environ | outside["env"], text=True).startswith(
        str(tmp_path)
    )
    assert run_process("export", DEMO, "-o", "-", **outside).stdout == run("export", DEMO, "-o", "-").stdout
    run_process("gallery", "-o", "gallery", **outside)
    assert (tmp_path / "gallery/index.html").read_text().count("<article") == len(list(ROOT.glob("stories/*/*.toml")))


def test_every_public_name_has_a_docstring():
    for name in dir(toolrows):
        thing = getattr(toolrows, name)
        members = (
            [member for key, member in vars(thing).items() if not key.startswith("_")] if inspect.isclass(thing) else []
        )
        assert all(one.__doc__ for one in [thing, *members] if callable(one) or isinstance(one, property)), name


def test_a_writer_is_imported_only_when_it_is_chosen():
    code = "import sys, toolrows; toolrows.row('x').to_dict(); print({'rich', 'jinja2', 'markdown_it', 'pygments'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
