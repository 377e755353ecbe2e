"""A Sphinx extension that writes formulas as MathML, which browsers draw with no script."""

import re

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator


def _mathml(latex: str, display: str) -> str:
    # Only with braces does \mathcal P become a letter, and not a style that Chromium lacks.
    return convert(re.sub(r"(\\math\w+) (\w)", r"\1{\2}", latex), display=display)


def _write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_mathml(node.astext(), "inline"))
    raise nodes.SkipNode


def _write_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(f"<div class='formula'>{_mathml(node.astext(), 'block')}</div>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_write_inline, None), (_write_block, None))
