format: jb-book
root: book/intro
parts:
  - caption: Start
    numbered: 1
    chapters:
      - file: notebooks/01-data
  - caption: I. Signed networks from the LASSO
    numbered: 1
    chapters:
      - file: notebooks/02-correlations
      - file: notebooks/03-lasso-model
      - file: notebooks/04-density-sweep
      - file: notebooks/05-sign-consistency
      - file: notebooks/06-mst-overlap
      - file: notebooks/07-clique-balance
  - caption: II. Stocks as words
    numbered: 1
    chapters:
      - file: notebooks/08-random-walks
      - file: notebooks/09-embedding-tuning
      - file: notebooks/10-similarity
  - caption: III. Does it hold?
    numbered: 1
    chapters:
      - file: notebooks/11-spurious-links
      - file: notebooks/12-link-stability
      - file: notebooks/13-other-networks
  - caption: IV. Beyond the papers
    numbered: 1
    chapters:
      - file: notebooks/14-lasso-embeddings
      - file: notebooks/15-through-time
      - file: notebooks/16-portfolios
  - caption: V. Networks at work
    numbered: 1
    chapters:
      - file: notebooks/17-factors
      - file: notebooks/18-tested-links
      - file: notebooks/19-spillovers
      - file: notebooks/20-risk-and-hedging
  - caption: Reference
    chapters:
      - file: book/scorecard
      - file: book/notation
      - file: book/glossary
      - file: notebooks/gallery
      - file: book/api/index
        sections:
          - file: book/api/data
          - file: book/api/lasso
          - file: book/api/networks
          - file: book/api/embeddings
          - file: book/api/tests
          - file: book/api/time
          - file: book/api/spillovers
          - file: book/api/factors
          - file: book/api/risk
          - file: book/api/plots
          - file: book/api/explorers
          - file: book/api/chapters
      - file: book/references
  - caption: Guide
    chapters:
      - file: book/guide/installing
      - file: book/guide/own-data
      - file: book/guide/report
      - file: book/guide/explorers
      - file: book/guide/data-sets
      - file: book/guide/building
      - file: book/guide/sweeps
      - file: book/guide/teaching
      - file: book/guide/publishing
      - file: book/guide/calibration
      - file: book/guide/risk-model
      - file: book/guide/speed
      - file: book/guide/cluster
