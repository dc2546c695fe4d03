name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      STOCKNET_STRICT: "1"
      STOCKNET_CACHE: ${{ github.workspace }}/.stocknet_cache
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Keep the papers' data between runs
        uses: actions/cache@v6
        with:
          path: .stocknet_cache/datasets
          key: data-${{ hashFiles('stocknet_utils/data/datasets/*.py') }}
      - name: Install
        run: pip install -c constraints.txt -e ".[test]"
      - name: Build on the papers' data
        run: stocknet build --data papers --pdf --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: Check every page and deck in Chromium
        run: pytest tests/browser
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
