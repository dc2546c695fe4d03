# Build with `stocknet build`, which runs the notebooks and hands the executed copies to Jupyter Book.
title: Stock Networks
author: The Stock Networks authors
copyright: "2027"

# Set the address (or pass --repository) to get Binder launch buttons and a link to the source.
repository:
  url: ""
  branch: main

stocknet:
  # The slowest chapters start first, so that no core waits at the end. The rest follow in order.
  run_first:
    - embedding-tuning
    - risk-and-hedging
    - lasso-embeddings
    - portfolios
    - gallery
    - report
    - spurious-links
    - link-stability
    - spillovers
    - through-time
    - other-networks
    - tested-links
    - random-walks

only_build_toc_files: true
exclude_patterns: [_build, book/_generated, book/_static, "**.ipynb_checkpoints"]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: "off"
  stderr_output: warn

parse:
  # No linkify: it would turn tickers such as SAP.DE into links.
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false  # it would switch numfig back on

html:
  favicon: book/_static/logo.svg

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.autosummary
    - sphinx.ext.githubpages
    - sphinx.ext.napoleon
  local_extensions:
    glossary_links: book/_ext
    offline_theme: book/_ext
    passage_index: book/_ext
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    autosummary_generate: false
    bibtex_reference_style: author_year
    # Terms of the glossary that the text also uses in another sense, and so never links.
    glossary_everyday_words: [Factor, Lead, Network, Overlap, Panel, Strength]
    html_context: {default_mode: auto}
    html_copy_source: false  # each chapter links to its own downloads
    html_css_files: [content.css, site.css]
    html_math_renderer: katex
    html_static_path: [book/_static]
    html_use_index: false  # search covers it
    html_theme_options:
      logo: {text: Stock Networks}
      navbar_persistent: []  # with the default, the menu button does nothing on a phone
      use_download_button: false
      use_fullscreen_button: false
    language: en
    myst_heading_anchors: 3
    napoleon_use_ivar: true
    nb_code_prompt_hide: Hide code
    nb_code_prompt_show: Show code
    nb_merge_streams: true
    nb_render_markdown_format: myst
    numfig: false  # the notebooks number their figures and tables, so JupyterLab shows the same
