"""The manual, the notebooks and the API reference as a site, which ``scripts/docs`` builds.

The pages are Markdown that also reads well in the repository. ``pages.py`` copies them to a
scratch folder and adds the tables of contents, and Sphinx builds that folder with ``conf.py``.
The result needs no server and no network.
"""
