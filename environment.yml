name: stocknet
channels: [conda-forge]
dependencies:
  - python=3.11
  - gensim>=4.4
  - jupyter-book>=1.0.4,<2
  - jupyterlab
  - matplotlib-base
  - networkx
  - numba
  - numpy
  - pandas
  - papermill
  - scikit-learn
  - statsmodels
  - pip
  - pip:
      - --editable .  # the package, and its smaller dependencies
