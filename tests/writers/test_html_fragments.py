"""HTML for a host's own page."""

import jinja2

import toolrows


def test_a_host_can_link_paths_and_replace_a_template(tmp_path):
    row = toolrows.row("Read", {"file_path": "/repo/a b.py"}, "x", workspace="/repo")
    assert 'href="/files/a b.py"' in toolrows.to_html(row, file_link=lambda path: f"/files/{path}")
    assert "href" not in toolrows.to_html(toolrows.row("Read", {"file_path": "java\tscript:x"}, "x"), file_link=str)
    source = (toolrows.resources.folder("templates") / "row.html").read_text()
    (tmp_path / "row.html").write_text(source.replace("</summary>", "<em>{{ row.arguments.file_path }}</em></summary>"))
    assert "<em>/repo/a b.py</em>" in toolrows.to_html(row, templates=tmp_path)


def test_fragments_are_stable_and_have_no_inline_code():
    def fragment(output):
        return str(toolrows.to_html(toolrows.row("x", {"body": "|a|\n|-:|\n|1|"}, output)))

    assert fragment("a") == fragment("a")
    assert fragment("a").split('name="')[1][:19] != fragment("b").split('name="')[1][:19]
    assert not [mark for mark in (" style=", " onclick=", " id=", "<script") if mark in fragment("a")]


def test_assets_survive_both_templates_and_concatenation():
    page = "<style>" + toolrows.stylesheet() + "</style>"
    assert page.startswith("<style>/*")
    assert jinja2.Template("<style>{{ css }}</style>", autoescape=True).render(css=toolrows.stylesheet()) == page
