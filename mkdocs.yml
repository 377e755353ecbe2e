site_name: mayo-toolkit
strict: true
use_directory_urls: false # so that the site opens from a folder
theme: {name: readthedocs, highlightjs: false}
hooks: [docs/site/pages.py]
exclude_docs: |
  site/*.py
  tables/
extra_javascript:
  - site/mathjax.js
  - https://cdnjs.cloudflare.com/ajax/libs/mathjax/3.2.2/es5/tex-chtml.js
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}
markdown_extensions:
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: null
            filters: public
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_if_no_docstring: true
            show_signature_annotations: true
            show_source: false
