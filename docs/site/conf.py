"""Sphinx's settings."""

import re

from sphinx.application import Sphinx

import mayo

project = html_title = "mayo-toolkit"
release = mayo.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "docs.site.formulas"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4  # the levels of heading that a link can name, as on GitHub
highlight_language = "text"
smartquotes = False  # it would turn a flag's two hyphens into a dash

nb_execution_mode = "off"  # the notebooks are stored with their outputs
nb_merge_streams = True

autodoc_default_options = {
    "members": True,
    "undoc-members": True,
    "exclude-members": "OPTIONS, SHORTHANDS, blueprint, design, elaborate",
    "inherited-members": "BaseException, Elaboratable, Component, Enum, int, object, tuple",
}
napoleon_use_ivar = True  # or each described attribute would have two entries
autodoc_member_order = "bysource"
maximum_signature_line_length = 90
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = html_use_index = html_domain_indices = False
html_show_search_summary = False  # a page that is opened from a folder may not fetch others
html_show_copyright = False


def _keep_bars(*event: object) -> None:
    """Keep a docstring's |t| as it is, where Sphinx would look for a substitution called t."""
    lines = event[-1]
    lines[:] = [re.sub(r"\|(\w+)\|", r"\\|\1\\|", line) for line in lines]


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", _keep_bars)
