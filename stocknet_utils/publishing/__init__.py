"""Copying, upgrading and running the notebooks."""

import sys

# nbformat imports jsonschema, which compiles this optional grammar of web addresses for two
# seconds. No notebook is checked against it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
